add_custom_target(bench_speed USES_TERMINAL VERBATIM
  COMMAND python3 ${CMAKE_CURRENT_SOURCE_DIR}/speed.py $<TARGET_FILE:cofactor>
  DEPENDS cofactor)
