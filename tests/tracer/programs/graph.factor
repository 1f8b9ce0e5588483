! A graph of 5 nodes, built by two words and replayed 40 times by a third.
USING: gpu gpu.kernels gpu.streams kernel math tools.profiler.sampling ;
IN: tests.tracer.graph

:: capture-3 ( kernel -- ) 3 [ { } kernel 1 1 launch ] times ;

:: capture-2 ( kernel -- ) 2 [ { } kernel 1 1 launch ] times ;

:: replay-40 ( graph -- ) 40 [ graph replay-graph ] times ;

:: main ( -- )
    "__global__ void nothing() {}" "nothing" <kernel> :> kernel
    [ kernel capture-3 kernel capture-2 ] capture-graph :> graph
    "replaying" [ graph replay-40 ] with-label ;

MAIN: main
