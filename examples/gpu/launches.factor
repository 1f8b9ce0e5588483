! Two words launch the same kernel, 300 and 100 times. The profile gives each its own count:
!   cofactor record examples/gpu/launches.factor && cofactor report --gpu profile.cprof
USING: arrays gpu.arrays gpu.kernels gpu.types kernel math prettyprint sequences ;
IN: examples.gpu.launches

CONSTANT: source "
__global__ void add_one(float* values, int count) {
  int i = blockIdx.x * blockDim.x + threadIdx.x;
  if (i < count) values[i] += 1;
}"

CONSTANT: size 1,000,000

:: add-300 ( values kernel -- ) 300 [ values size 2array kernel size launch-threads ] times ;

:: add-100 ( values kernel -- ) 100 [ values size 2array kernel size launch-threads ] times ;

: upload ( -- values ) size 0.0 <array> float32 >gpu-array ;

: download ( values -- array ) gpu>c-array ;

: main ( -- )
    upload source "add_one" <kernel>
    [ add-300 ] [ add-100 ] [ drop download last . ] 2tri ;

MAIN: main
