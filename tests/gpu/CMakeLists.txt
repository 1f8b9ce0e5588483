cofactor_test(gpu_host_tests GLOB host/*.cpp LINK cofactor_gpu)
cofactor_test(gpu_device_tests GLOB device/*.cpp LINK cofactor_gpu LABELS gpu)

find_library(COFACTOR_NVRTC_LIBRARY nvrtc HINTS ${COFACTOR_CUDA_INCLUDE_DIR}/..
             PATH_SUFFIXES lib64 lib)
if(COFACTOR_HAS_CUDA_TOOLKIT AND COFACTOR_NVRTC_LIBRARY)
  target_sources(gpu_host_tests PRIVATE toolkit/abi_test.cpp toolkit/compile_test.cpp)
  target_include_directories(gpu_host_tests SYSTEM PRIVATE ${COFACTOR_CUDA_INCLUDE_DIR})

  add_library(gpu_emulator MODULE emulator/blocks.cpp emulator/compiler.cpp emulator/driver.cpp)
  target_compile_definitions(gpu_emulator PRIVATE EMULATOR_COMPILER="${CMAKE_CXX_COMPILER}"
                             EMULATOR_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/emulator")
  target_link_libraries(gpu_emulator PRIVATE -Wl,--no-as-needed ${COFACTOR_NVRTC_LIBRARY})
  set_target_properties(gpu_emulator PROPERTIES UNITY_BUILD ${COFACTOR_UNITY})

  set(library $<TARGET_FILE:gpu_emulator>)
  set(emulated COFACTOR_CUDA_DRIVER=${library} COFACTOR_NVRTC=${library} COFACTOR_CUBLAS=${library}
               COFACTOR_GPU_CACHE=${CMAKE_CURRENT_BINARY_DIR}/emulated_kernels)
  # Each kernel costs a run of the host's compiler, so this takes only the runtime's tests.
  add_test(NAME gpu.emulated.runtime COMMAND gpu_device_tests --gtest_filter=Runtime.*)
  set_tests_properties(gpu.emulated.runtime PROPERTIES ENVIRONMENT "${emulated}" TIMEOUT 300)
endif()
