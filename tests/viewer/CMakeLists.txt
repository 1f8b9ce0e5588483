cofactor_test(viewer_test GLOB *.cpp LINK cofactor_viewer)

get_target_property(stage cofactor_viewer STAGE)
foreach(suite model page)
  if(stage)
    viewer_script(OUTPUT ${stage}/${suite}.cjs ENTRY tests/viewer/${suite}.ts)
    list(APPEND scripts ${stage}/${suite}.cjs)
    add_test(NAME viewer.${suite} COMMAND ${CMAKE_COMMAND} -E env
      COFACTOR=${PROJECT_BINARY_DIR}/cofactor COFACTOR_SOURCE=${PROJECT_SOURCE_DIR}
      COFACTOR_LUA_EXAMPLE=$<TARGET_FILE:profile-lua>
      COFACTOR_SYNTHESIZE=$<TARGET_FILE:cofactor-synthesize>
      ${COFACTOR_NODE} --enable-source-maps ${stage}/${suite}.cjs)
  else()
    add_test(NAME viewer.${suite} COMMAND ${CMAKE_COMMAND} -E echo "Skipped: this build has no viewer")
  endif()
  set_tests_properties(viewer.${suite} PROPERTIES
    LABELS viewer_test TIMEOUT 300 SKIP_REGULAR_EXPRESSION "^Skipped: ")
endforeach()

add_custom_target(viewer_script_tests ALL DEPENDS ${scripts})
add_dependencies(viewer_script_tests cofactor cofactor-synthesize profile-lua)
