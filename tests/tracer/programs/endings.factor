! Ends with 5 kernels in flight, in the way that its argument names.
USING: alien.c-types alien.syntax combinators command-line gpu.kernels kernel math namespaces
sequences tools.profiler.sampling ;
IN: tests.tracer.endings

FUNCTION: void exit ( int status )

CONSTANT: source "
__global__ void spin(unsigned long cycles) {
  for (long start = clock64(); clock64() - start < cycles;) {}
}"

: launch-5 ( -- ) source "spin" <kernel> '[ { 20,000,000 } _ 1 1 launch ] 5 swap times ;

: main ( -- )
    command-line get first {
        { "return" [ launch-5 ] }
        { "throw" [ launch-5 "stopped" throw ] }
        { "c-exit" [ launch-5 0 exit ] }
        { "profiling" [ start-profiling launch-5 ] }
    } case ;

MAIN: main
