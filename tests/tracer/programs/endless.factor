! Prints a line once it has used the GPU, and then launches kernels until it is killed.
USING: gpu gpu.kernels io kernel ;
IN: tests.tracer.endless

CONSTANT: source "
__global__ void spin(unsigned long cycles) {
  for (long start = clock64(); clock64() - start < cycles;) {}
}"

: spin ( kernel -- ) { 20,000,000 } swap 1 1 launch synchronize ;

: main ( -- ) source "spin" <kernel> dup spin "ready" print flush '[ _ spin t ] loop ;

MAIN: main
