# Two libraries of one shape, so that the second loads where the first was.
foreach(name first second)
  add_library(profiler_${name}_library MODULE libraries/spinner.c)
  target_compile_definitions(profiler_${name}_library PRIVATE SPINNER=${name}_spinner)
  target_compile_options(profiler_${name}_library PRIVATE -O2 -g -fomit-frame-pointer -fno-sanitize=all)
  target_link_options(profiler_${name}_library PRIVATE -fno-sanitize=all LINKER:--build-id)
endforeach()
add_custom_command(TARGET profiler_second_library POST_BUILD
  COMMAND ${CMAKE_OBJCOPY} --only-keep-debug $<TARGET_FILE:profiler_second_library> second.debug
  COMMAND ${CMAKE_OBJCOPY} --strip-all --add-gnu-debuglink=second.debug
          $<TARGET_FILE:profiler_second_library>)

cofactor_library(profiler_test_support LAYER tests GLOB support/*.cpp
                 LINK cofactor_profiler GTest::gmock)
add_dependencies(profiler_test_support profiler_first_library profiler_second_library)
target_compile_options(profiler_test_support PUBLIC -O1 -fno-optimize-sibling-calls)
target_compile_definitions(profiler_test_support PUBLIC
  FIRST_LIBRARY="$<TARGET_FILE:profiler_first_library>"
  SECOND_LIBRARY="$<TARGET_FILE:profiler_second_library>")

cofactor_test(profiler_test GLOB *.cpp *.c LINK profiler_test_support)
cofactor_test(profiler_stress_test GLOB stress/*.cpp LINK profiler_test_support LABELS stress)

add_subdirectory(vm)
