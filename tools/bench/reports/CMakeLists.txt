add_custom_target(bench_reports USES_TERMINAL VERBATIM
  COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/scale.py
          $<TARGET_FILE:cofactor> $<TARGET_FILE:cofactor-synthesize>
  DEPENDS cofactor cofactor-synthesize)
