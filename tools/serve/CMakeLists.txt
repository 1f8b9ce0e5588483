cofactor_library(cofactor_serve LAYER tools GLOB *.cpp LINK cofactor_reports cofactor_profiler)
