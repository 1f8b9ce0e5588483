cofactor_layer_include_dir(tools tools_include_dir)

add_executable(profiler_sample_cost sample_cost.cpp)
target_include_directories(profiler_sample_cost PRIVATE ${tools_include_dir})
target_link_libraries(profiler_sample_cost PRIVATE cofactor_profiler)

add_library(profiler_floor MODULE preloaded_floor.cpp)
target_include_directories(profiler_floor PRIVATE ${tools_include_dir})
target_link_libraries(profiler_floor PRIVATE cofactor_agent)
target_link_options(profiler_floor PRIVATE LINKER:--exclude-libs,ALL)

add_custom_target(bench_profiler USES_TERMINAL VERBATIM
  COMMAND profiler_sample_cost
  COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/programs.py $<TARGET_FILE:cofactor>
          $<TARGET_FILE:profiler_floor>
  DEPENDS cofactor profiler_floor)
