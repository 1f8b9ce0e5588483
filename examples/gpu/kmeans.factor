! Clusters points on the GPU, and sums up each clustering on the CPU while the GPU waits.
! kmeans.cprof, beside this file, is its profile:
!   cofactor record -o examples/gpu/kmeans.cprof examples/gpu/kmeans.factor
USING: accessors arrays destructors formatting gpu.arrays gpu.kmeans gpu.random gpu.types kernel
math sequences sorting tools.profiler.sampling ;
IN: examples.gpu.kmeans

: make-points ( -- points ) { 1,000,000 64 } float32 1 gnormal ;

: cluster ( points clusters -- assignments )
    <kmeans> 0.002 >>tolerance kmeans swap dispose [ gpu>c-array ] with-disposal ;

:: cluster-sizes ( assignments clusters -- sizes )
    clusters 0 <array> :> sizes
    assignments [ sizes [ 1 + ] change-nth ] each
    sizes sort ;

:: summarize ( assignments clusters -- )
    assignments clusters cluster-sizes :> sizes
    clusters sizes first sizes last "%d clusters of %d to %d points\n" printf ;

:: try-clusters ( points clusters -- )
    clusters "k = %d" sprintf [ points clusters cluster clusters summarize ] with-label ;

: main ( -- ) make-points { 64 256 1024 } [ try-clusters ] with each ;

MAIN: main
