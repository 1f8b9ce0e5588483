# layer_test(NAME FILE INCLUDE REFUSED-LAYER): checks a tree in which FILE includes INCLUDE.
function(layer_test name file include refused)
  set(tree ${CMAKE_CURRENT_BINARY_DIR}/${name})
  file(WRITE ${tree}/${file} "#include <vector>\n  #  include ${include}\n")
  add_test(NAME layers.${name}
           COMMAND ${CMAKE_COMMAND} -DROOT=${tree} -P ${PROJECT_SOURCE_DIR}/cmake/CheckLayers.cmake)
  if(refused)
    set_tests_properties(layers.${name} PROPERTIES
                         PASS_REGULAR_EXPRESSION "${file} includes .* may not use ${refused}/")
  endif()
endfunction()

layer_test(with_the_arrows vm/heap/a.cpp [["profiler/agent/ring.hpp"]] "")
layer_test(tracer_uses_profiler gpu/tracer/a.cpp [["../../profiler/b.hpp"]] "")
layer_test(system_header proto/a.cpp <sys/mman.h> "")
layer_test(from_the_root profiler/a.cpp [["vm/heap.hpp"]] vm)
layer_test(angle_brackets proto/a.hpp <profiler/b.hpp> profiler)
layer_test(relative profiler/agent/a.cpp [["../../vm/heap.hpp"]] vm)
layer_test(through_own_layer vm/a.cpp [["vm/../tools/b.hpp"]] tools)
layer_test(absolute vm/a.cpp "\"${CMAKE_CURRENT_BINARY_DIR}/absolute/tools/b.hpp\"" tools)
layer_test(arrays_use_profiler gpu/arrays/a.cpp [["profiler/b.hpp"]] profiler)
layer_test(arrays_use_public_header gpu/a.cpp <cofactor/profiler.h> profiler)
layer_test(product_uses_tests tools/a.cpp [["tests/fake.hpp"]] tests)
