# COFACTOR_SANITIZE instruments only the folders that its tests are about. The others are compiled
# exactly as in the plain build, so a compiler cache supplies them.

set(COFACTOR_SANITIZE "" CACHE STRING "address (with undefined behaviour), thread, or empty")

if(COFACTOR_SANITIZE STREQUAL "address")
  set(COFACTOR_SANITIZER_FLAGS -fsanitize=address,undefined -fno-sanitize-recover=all)
  set(COFACTOR_SANITIZED_FOLDERS vm)
elseif(COFACTOR_SANITIZE STREQUAL "thread")
  set(COFACTOR_SANITIZER_FLAGS -fsanitize=thread)
  set(COFACTOR_SANITIZED_FOLDERS profiler tests)
elseif(COFACTOR_SANITIZE)
  message(FATAL_ERROR "COFACTOR_SANITIZE is '${COFACTOR_SANITIZE}'; choose address or thread")
endif()
add_link_options(${COFACTOR_SANITIZER_FLAGS})

function(cofactor_add_folder folder)
  get_directory_property(plain_options COMPILE_OPTIONS)
  if(folder IN_LIST COFACTOR_SANITIZED_FOLDERS)
    add_compile_options(${COFACTOR_SANITIZER_FLAGS} -O1 -g1 -fno-omit-frame-pointer)
  endif()
  add_subdirectory(${folder})
  set_directory_properties(PROPERTIES COMPILE_OPTIONS "${plain_options}")
endfunction()
