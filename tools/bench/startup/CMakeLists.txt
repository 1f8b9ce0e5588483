add_custom_target(bench_startup USES_TERMINAL VERBATIM
  COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/startup.py $<TARGET_FILE:cofactor>
  DEPENDS cofactor)
