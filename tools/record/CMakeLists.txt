cofactor_library(cofactor_record LAYER tools GLOB *.cpp LINK cofactor_serve cofactor_vm_profiling)
