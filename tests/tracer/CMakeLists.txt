if(NOT COFACTOR_HAS_CUPTI)
  cofactor_test(tracer_tests GLOB correlator_test.cpp wire_test.cpp LINK cofactor_gpu_tracer_agent)
  return()
endif()

add_library(tracer_test_headers INTERFACE)
cofactor_layer_include_dir(tests test_headers)
cofactor_layer_include_dir(tools tools_headers)
target_include_directories(tracer_test_headers INTERFACE ${test_headers} ${tools_headers})
target_include_directories(tracer_test_headers SYSTEM INTERFACE
                           ${COFACTOR_CUPTI_INCLUDE_DIR} ${COFACTOR_CUDA_INCLUDE_DIR})

add_library(fake_cuda SHARED fake/fake_cupti.cpp fake/fake_driver.cpp fake/fake_sampling.cpp)
set_target_properties(fake_cuda PROPERTIES OUTPUT_NAME cuda SOVERSION 1
                      LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/fake)
target_compile_options(fake_cuda PRIVATE -O1)
target_link_libraries(fake_cuda PRIVATE tracer_test_headers ${CMAKE_DL_LIBS})
# As in the real CUPTI, its calls to itself cannot be intercepted.
target_link_options(fake_cuda PRIVATE LINKER:-Bsymbolic)

# Empty libraries, through which dlsym finds the fake.
file(CONFIGURE OUTPUT empty.c CONTENT "")
foreach(name libcupti.so.12 libcupti.so.13 libextension.so)
  add_library(fake_${name} SHARED ${CMAKE_CURRENT_BINARY_DIR}/empty.c)
  set_target_properties(fake_${name} PROPERTIES PREFIX "" OUTPUT_NAME ${name} SUFFIX ""
                        LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/fake/copies)
  target_link_libraries(fake_${name} PRIVATE -Wl,--no-as-needed fake_cuda)
  list(APPEND fake_copies fake_${name})
endforeach()

add_library(fake_decoder MODULE fake/fake_decoder.cpp)
target_compile_options(fake_decoder PRIVATE -O0 -fno-sanitize=all)
target_link_options(fake_decoder PRIVATE -fno-sanitize=all)

add_subdirectory(abi)

cofactor_test(tracer_tests GLOB *.cpp LINK cofactor_gpu_tracer tracer_test_headers)
target_compile_definitions(tracer_tests PRIVATE FAKE_CUDA_PATH="$<TARGET_FILE:fake_cuda>"
                           TRACER_TEST_DATA="${CMAKE_CURRENT_SOURCE_DIR}/data")
add_dependencies(tracer_tests fake_cuda ${fake_copies})

# Processes that share a GPU take turns on it, which lengthens the kernels that these time.
cofactor_test(tracer_device_tests GLOB device/*_test.cpp LABELS gpu SERIAL
              LINK cofactor_gpu_tracer cofactor_gpu_driver tracer_test_headers)

add_executable(record_activity EXCLUDE_FROM_ALL device/record_activity.cpp)
target_link_libraries(record_activity PRIVATE cofactor_gpu_tracer_agent tracer_test_headers)

# The command from end to end, once on the fake driver and once on a GPU.
add_executable(cuda_program programs/cuda_program.cpp)
target_compile_options(cuda_program PRIVATE -O1)
target_link_libraries(cuda_program PRIVATE tracer_test_headers ${CMAKE_DL_LIBS})
add_dependencies(gpu_labelled_tests cuda_program)
add_executable(linked_profiler programs/linked_profiler.cpp)
target_link_libraries(linked_profiler PRIVATE fake_cuda tracer_test_headers ${CMAKE_DL_LIBS})
set(command_test python3 ${CMAKE_CURRENT_SOURCE_DIR}/command_test.py
                 ${PROJECT_BINARY_DIR}/cofactor $<TARGET_FILE:cuda_program>)
add_test(NAME tracer.command COMMAND ${command_test} --fake $<TARGET_FILE:fake_cuda>
                                     --linked-profiler $<TARGET_FILE:linked_profiler>
                                     --decoder $<TARGET_FILE:fake_decoder>)
add_test(NAME tracer.command_on_gpu COMMAND ${command_test})
add_test(NAME tracer.frameworks_on_gpu COMMAND python3 -B
         ${CMAKE_CURRENT_SOURCE_DIR}/frameworks_test.py ${PROJECT_BINARY_DIR}/cofactor)
add_test(NAME tracer.inside_on_gpu COMMAND python3 -B
         ${CMAKE_CURRENT_SOURCE_DIR}/inside_test.py ${PROJECT_BINARY_DIR}/cofactor)
set_tests_properties(tracer.command PROPERTIES LABELS tracer_tests TIMEOUT 300)
set_tests_properties(tracer.command_on_gpu tracer.frameworks_on_gpu tracer.inside_on_gpu
                     PROPERTIES LABELS "tracer_device_tests;gpu" TIMEOUT 300
                     SKIP_RETURN_CODE 77 RUN_SERIAL ON)
