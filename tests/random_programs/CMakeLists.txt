find_package(Python3 REQUIRED COMPONENTS Interpreter)

set(driver Python3::Interpreter -B ${CMAKE_CURRENT_SOURCE_DIR}/random_programs_test.py)
add_test(NAME random_programs COMMAND ${driver} --count 1000)
add_test(NAME random_programs.gc_stress COMMAND ${driver} --seed 1000 --count 300)
set_tests_properties(random_programs random_programs.gc_stress PROPERTIES
                     LABELS language TIMEOUT 600 ENVIRONMENT COFACTOR=$<TARGET_FILE:cofactor>)
set_property(TEST random_programs.gc_stress APPEND PROPERTY ENVIRONMENT COFACTOR_GC_STRESS=1)
