! Each step keeps the CPU busy for 3 ms and then the GPU for 7 ms, so the GPU is idle 30% of the
! time. The report blames prepare-batch:
!   cofactor record examples/gpu/stall.factor && cofactor report --gpu profile.cprof
USING: gpu gpu.kernels kernel math system ;
IN: examples.gpu.stall

CONSTANT: source "
__global__ void spin(unsigned long nanoseconds) {
  unsigned long start, now;
  asm volatile(\"mov.u64 %0, %globaltimer;\" : \"=l\"(start));
  do asm volatile(\"mov.u64 %0, %globaltimer;\" : \"=l\"(now));
  while (now - start < nanoseconds);
}"

: prepare-batch ( -- ) nano-count 3,000,000 + '[ nano-count _ < ] loop ;

: process-batch ( kernel -- ) { 7,000,000 } swap 1 1 launch synchronize ;

: main ( -- ) source "spin" <kernel> '[ prepare-batch _ process-batch ] 200 swap times ;

MAIN: main
