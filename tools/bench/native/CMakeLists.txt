add_custom_target(bench_native USES_TERMINAL VERBATIM
  COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/agreement.py $<TARGET_FILE:cofactor>
  DEPENDS cofactor)
