get_target_property(stage cofactor_viewer STAGE)
if(NOT stage)
  add_custom_target(bench_viewer COMMAND ${CMAKE_COMMAND} -E echo "This build has no viewer.")
  return()
endif()

viewer_script(OUTPUT ${stage}/scale.cjs ENTRY tools/bench/viewer/scale.ts)
add_custom_target(bench_viewer
  COMMAND ${CMAKE_COMMAND} -E env COFACTOR=${PROJECT_BINARY_DIR}/cofactor
          COFACTOR_SYNTHESIZE=$<TARGET_FILE:cofactor-synthesize> ${COFACTOR_NODE} ${stage}/scale.cjs
  DEPENDS ${stage}/scale.cjs USES_TERMINAL VERBATIM)
add_dependencies(bench_viewer cofactor cofactor-synthesize)
