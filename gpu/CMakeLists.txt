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

# NVRTC compiles kernels/ at run time, so their text goes into the binary.
file(GLOB kernel_files CONFIGURE_DEPENDS kernels/*.cuh)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${kernel_files})
foreach(path IN LISTS kernel_files)
  get_filename_component(name ${path} NAME)
  file(READ ${path} text)
  string(APPEND kernel_headers "      {\"cofactor/${name}\", R\"cuda(${text})cuda\"},\n")
endforeach()
configure_file(compiler/kernel_headers.cpp.in kernel_headers.cpp @ONLY)

find_library(COFACTOR_LIB_sqlite3 NAMES libsqlite3.a sqlite3 REQUIRED)
cofactor_library(cofactor_gpu LAYER gpu
  GLOB api/*.cpp arrays/*.cpp compiler/*.cpp kmeans/*.cpp operations/*.cpp runtime/*.cpp
       tuning/*.cpp
  SOURCES ${CMAKE_CURRENT_BINARY_DIR}/kernel_headers.cpp
  LINK cofactor_gpu_driver deps::zlib ${COFACTOR_LIB_sqlite3} m Threads::Threads)

add_subdirectory(tracer)
