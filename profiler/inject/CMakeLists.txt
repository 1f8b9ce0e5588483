# What `cofactor record -- COMMAND` loads into the command and its children.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(cofactor_inject MODULE ${sources})
target_link_libraries(cofactor_inject PRIVATE cofactor_agent ${CMAKE_DL_LIBS})
# A wrapper's frame is gone by the time the program's code runs only if its last call is a jump.
target_compile_options(cofactor_inject PRIVATE -O2 -U_FORTIFY_SOURCE)
target_link_options(cofactor_inject PRIVATE
  -static-libstdc++ -static-libgcc
  LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map
  LINKER:--wrap=sigaction,--wrap=pthread_create,--wrap=pthread_sigmask,--wrap=sigprocmask
  LINKER:--gc-sections,--as-needed,-z,now,-z,defs,-z,nodelete)
set_target_properties(cofactor_inject PROPERTIES
  OUTPUT_NAME cofactor-inject
  LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}
  LINK_DEPENDS ${CMAKE_CURRENT_SOURCE_DIR}/exports.map
  UNITY_BUILD ${COFACTOR_UNITY} UNITY_BUILD_BATCH_SIZE 16)
