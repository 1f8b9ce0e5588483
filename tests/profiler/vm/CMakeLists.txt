find_package(Python3 REQUIRED COMPONENTS Interpreter)

add_library(profiler_vm_fixture MODULE fixture.cpp)
target_compile_options(profiler_vm_fixture PRIVATE -O2 -g1 -fomit-frame-pointer -fno-sanitize=all)
target_compile_definitions(profiler_vm_fixture PRIVATE
  SPINNER_LIBRARY="$<TARGET_FILE:profiler_first_library>")
add_dependencies(profiler_vm_fixture profiler_first_library)

add_executable(profiler_vm_stepper stepper.cpp)
target_compile_options(profiler_vm_stepper PRIVATE -O1)
target_link_libraries(profiler_vm_stepper PRIVATE cofactor_vm)

function(cofactor_profiler_vm_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "COMMAND;ENVIRONMENT")
  add_test(NAME profiler.vm.${name} COMMAND ${arg_COMMAND})
  set(environment COFACTOR=$<TARGET_FILE:cofactor> STEPPER=$<TARGET_FILE:profiler_vm_stepper>
                  FIXTURE=$<TARGET_FILE:profiler_vm_fixture> PYTHONDONTWRITEBYTECODE=1
                  FACTOR_ROOTS=${CMAKE_CURRENT_SOURCE_DIR}/programs ${arg_ENVIRONMENT})
  set_tests_properties(profiler.vm.${name} PROPERTIES LABELS profiler_vm TIMEOUT 600
                       ENVIRONMENT "${environment}")
endfunction()

file(GLOB word_tests CONFIGURE_DEPENDS *-tests.factor)
foreach(file IN LISTS word_tests)
  get_filename_component(name ${file} NAME_WE)
  string(REGEX REPLACE "-tests$" "" name ${name})
  cofactor_profiler_vm_test(${name} COMMAND cofactor test ${file})
  cofactor_profiler_vm_test(${name}.gc_stress COMMAND cofactor test ${file}
                            ENVIRONMENT COFACTOR_GC_STRESS=1)
endforeach()

file(GLOB process_tests CONFIGURE_DEPENDS *_test.py)
foreach(file IN LISTS process_tests)
  get_filename_component(name ${file} NAME_WE)
  string(REGEX REPLACE "_test$" "" name ${name})
  cofactor_profiler_vm_test(${name} COMMAND Python3::Interpreter ${file})
endforeach()
