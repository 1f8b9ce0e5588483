! Random fills. An element depends only on the seed and its row-major index.
USING: gpu.arrays gpu.ffi gpu.private kernel ;
IN: gpu.random

<PRIVATE

:: generate ( array seed fill bounds -- array )
    [ stream-handle array live-handle fill seed c-seed bounds cofactor_gpu_generate ] gpu-do array ;

PRIVATE>

! Reals in [0, 1); integers over their type's whole range.
: guniform! ( array seed -- array ) 1 f generate ;

: gnormal! ( array seed -- array ) 2 f generate ;

! Integers from low to high, inclusive.
:: gbetween! ( array low high seed -- array ) array seed 3 low high 2values generate ;

: guniform ( shape type seed -- array ) [ (gpu-array) ] dip guniform! ;

: gnormal ( shape type seed -- array ) [ (gpu-array) ] dip gnormal! ;
