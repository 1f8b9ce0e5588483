# The driver, NVRTC and cuBLAS are opened at run time, so these targets build without the toolkit.

find_path(COFACTOR_CUDA_INCLUDE_DIR NAMES cuda.h
          HINTS ENV CUDA_HOME ENV CUDA_PATH /usr/local/cuda PATH_SUFFIXES include
          DOC "The CUDA toolkit's headers")
option(COFACTOR_CUDA_TOOLKIT "Use the CUDA toolkit, if there is one" ON)
if(COFACTOR_CUDA_TOOLKIT AND COFACTOR_CUDA_INCLUDE_DIR)
  set(COFACTOR_HAS_CUDA_TOOLKIT ON CACHE INTERNAL "")
else()
  set(COFACTOR_HAS_CUDA_TOOLKIT OFF CACHE INTERNAL "")
  message(STATUS "No CUDA toolkit: leaving out GPU tracing and the tests that compile kernels. "
                 "The GPU words are built, and work where the driver and NVRTC are installed.")
endif()

cofactor_library(cofactor_gpu_driver LAYER gpu GLOB driver/*.cpp LINK deps::fmt ${CMAKE_DL_LIBS})

if(EXISTS ${CMAKE_CURRENT_SOURCE_DIR}/tracer/CMakeLists.txt)
  add_subdirectory(tracer)
endif()
