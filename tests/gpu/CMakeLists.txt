cofactor_test(gpu_device_tests GLOB device/*.cpp LINK cofactor_gpu LABELS gpu)

find_library(COFACTOR_NVRTC_LIBRARY nvrtc HINTS ${COFACTOR_CUDA_INCLUDE_DIR}/..
             PATH_SUFFIXES lib64 lib)
if(COFACTOR_HAS_CUDA_TOOLKIT AND COFACTOR_NVRTC_LIBRARY)
  add_library(gpu_emulator MODULE emulator/blocks.cpp emulator/compiler.cpp emulator/driver.cpp)
  target_compile_definitions(gpu_emulator PRIVATE EMULATOR_COMPILER="${CMAKE_CXX_COMPILER}"
                             EMULATOR_FOLDER="${CMAKE_CURRENT_SOURCE_DIR}/emulator")
  target_link_libraries(gpu_emulator PRIVATE -Wl,--no-as-needed ${COFACTOR_NVRTC_LIBRARY})
  set_target_properties(gpu_emulator PROPERTIES UNITY_BUILD ${COFACTOR_UNITY})
endif()
