! Run with COFACTOR_CUDA_DRIVER naming a file that does not exist.
USING: accessors gpu gpu.arrays gpu.elementwise gpu.kernels gpu.kmeans gpu.math gpu.memory
gpu.random gpu.reductions gpu.scans gpu.streams gpu.tuning gpu.types kernel sequences stack-checker
tools.test vocabs words ;
IN: gpu.no-gpu.tests

: says-so? ( error -- ? )
    dup gpu-no-such-device? [ message>> "no GPU can be used: the NVIDIA driver" head? ] [ drop f ] if ;

{ f 0 } [ gpu? gpu-count ] unit-test
[ { 1 2 } >gpu ] [ says-so? ] must-fail-with
[ "__global__ void k() {}" "k" <kernel> ] [ says-so? ] must-fail-with
[ <gpu-stream> ] [ says-so? ] must-fail-with
[ synchronize ] [ says-so? ] must-fail-with
[ B{ 1 } [ drop ] with-mapped ] [ says-so? ] must-fail-with
[ { { 1 } { 2 } } 2 <kmeans> kmeans ] [ says-so? ] must-fail-with
{ 1 } [ [ 1 ] defer-cleanup ] unit-test

! A file that defines kernels loads anywhere.
ELEMENTWISE: clear-all { { "y" float32 +write+ } } "y = 0" ;
[ "k" { { "y" float32 } } "y = 0" <elementwise> ]
[ message>> "argument y has no flag" subseq-of? ] must-fail-with
