cmake_minimum_required(VERSION 3.20)
project(consumer C)

find_package(cofactor 0.1 REQUIRED)
add_executable(consumer main.c)
target_link_libraries(consumer PRIVATE cofactor::profiler)
