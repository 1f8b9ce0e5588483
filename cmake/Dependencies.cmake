# Libraries that more than one layer uses. Static archives are preferred: they keep start-up short
# and let the binary run on a machine that has none of the packages.

find_package(Threads REQUIRED)

# cofactor_find_static(TARGET LIBRARY) makes an imported target from libLIBRARY.a, or else the .so.
function(cofactor_find_static target library)
  find_library(COFACTOR_LIB_${library} NAMES lib${library}.a ${library} REQUIRED)
  add_library(${target} UNKNOWN IMPORTED GLOBAL)
  set_target_properties(${target} PROPERTIES IMPORTED_LOCATION ${COFACTOR_LIB_${library}})
endfunction()

cofactor_find_static(deps::zstd zstd)
cofactor_find_static(deps::zlib z)
cofactor_find_static(deps::fmt fmt)
