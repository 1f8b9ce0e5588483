# The benchmark's programs are the largest that the compiler is tested on.
file(GLOB programs CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/tools/bench/speed/programs/*.factor)
foreach(program IN LISTS programs)
  get_filename_component(name ${program} NAME_WE)
  string(REGEX REPLACE "factor$" "out" expected ${program})
  add_test(NAME programs.${name}
           COMMAND bash -o pipefail -c "\"$0\" \"$1\" | diff \"$2\" -" $<TARGET_FILE:cofactor> ${program} ${expected})
endforeach()
