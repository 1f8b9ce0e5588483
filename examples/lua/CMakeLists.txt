# Builds on its own against an installed Cofactor, or as part of Cofactor's tests.
cmake_minimum_required(VERSION 3.20)
project(profile-lua C)

if(NOT TARGET cofactor::profiler)
  find_package(cofactor REQUIRED)
endif()
find_package(Lua 5.4 EXACT REQUIRED)

add_executable(profile-lua profile_lua.c)
target_include_directories(profile-lua SYSTEM PRIVATE ${LUA_INCLUDE_DIR})
target_link_libraries(profile-lua PRIVATE cofactor::profiler ${LUA_LIBRARIES})
