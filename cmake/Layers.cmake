# Each top-level folder is a layer. A target sees only its own layer's headers and those of the
# targets it links, so an include against the arrows does not compile.

add_compile_options($<$<COMPILE_LANGUAGE:C,CXX>:-Wall> $<$<COMPILE_LANGUAGE:C,CXX>:-Wextra>)

function(cofactor_layer_include_dir layer result)
  set(dir ${PROJECT_BINARY_DIR}/layers/${layer})
  file(MAKE_DIRECTORY ${dir})
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${layer} ${dir}/${layer} SYMBOLIC)
  set(${result} ${dir} PARENT_SCOPE)
endfunction()

# cofactor_library(NAME LAYER folder GLOB patterns... [SOURCES files...] [LINK targets...])
function(cofactor_library name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "LAYER" "GLOB;SOURCES;LINK")
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${arg_GLOB})
  add_library(${name} STATIC ${sources} ${arg_SOURCES})
  cofactor_layer_include_dir(${arg_LAYER} include_dir)
  target_include_directories(${name} PUBLIC $<BUILD_INTERFACE:${include_dir}>)
  target_link_libraries(${name} PUBLIC ${arg_LINK})
  set_target_properties(${name} PROPERTIES UNITY_BUILD ${COFACTOR_UNITY} UNITY_BUILD_BATCH_SIZE 16)
endfunction()

# cofactor_test(NAME GLOB patterns... [LINK targets...] [LABELS labels...])
function(cofactor_test name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "GLOB;LINK;LABELS")
  file(GLOB sources CONFIGURE_DEPENDS ${arg_GLOB})
  add_executable(${name} ${sources})
  cofactor_layer_include_dir(tests include_dir)
  target_include_directories(${name} PRIVATE ${include_dir})
  target_link_libraries(${name} PRIVATE ${arg_LINK} GTest::gmock GTest::gtest_main)
  target_compile_options(${name} PRIVATE -O1)
  set_target_properties(${name} PROPERTIES UNITY_BUILD ${COFACTOR_UNITY} UNITY_BUILD_BATCH_SIZE 16)
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60
                       PROPERTIES TIMEOUT 300 LABELS "${name};${arg_LABELS}")
endfunction()
