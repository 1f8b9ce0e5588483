cofactor_library(cofactor_native LAYER tools GLOB *.cpp
                 LINK cofactor_profiler cofactor_gpu_tracer cofactor_serve deps::fmt ${CMAKE_DL_LIBS})
add_dependencies(cofactor_native cofactor_inject)

file(RELATIVE_PATH installed ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR}/cofactor)
target_compile_definitions(cofactor_native PRIVATE COFACTOR_LIBRARY_DIR_FROM_BIN="${installed}")
