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

# Debian ships no libfmt.a, and its shared library's name differs from Ubuntu's. The package's
# headers hold the implementation, so it is compiled once here rather than in every file.
find_path(COFACTOR_FMT_INCLUDE_DIR fmt/format-inl.h REQUIRED)
add_library(cofactor_fmt STATIC ${CMAKE_CURRENT_LIST_DIR}/support/fmt.cpp)
target_include_directories(cofactor_fmt SYSTEM PUBLIC ${COFACTOR_FMT_INCLUDE_DIR})
set_target_properties(cofactor_fmt PROPERTIES POSITION_INDEPENDENT_CODE ON)
add_library(deps::fmt ALIAS cofactor_fmt)
