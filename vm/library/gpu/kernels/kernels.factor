! Kernels written in CUDA C++. A launch's arguments are checked against the kernel's parameters: a
! pointer takes a contiguous array or f, a number takes a number, and a struct takes its bytes.
USING: alien alien.accessors alien.data arrays byte-arrays classes.struct gpu gpu.ffi gpu.private
kernel math math.order sequences ;
IN: gpu.kernels

TUPLE: gpu-kernel < gpu-object ;

! `name` may be a template's instance, such as "scale<float>".
:: <kernel> ( source name -- kernel )
    [ stream-handle source c-text name c-text cofactor_gpu_compile ] gpu-kernel gpu-new ;

<PRIVATE

M: struct put-value dup byte-length memory>byte-array put-bytes ;

:: put-extents ( bytes at extents -- bytes )
    extents sequence? [ extents ] [ extents 1array ] if :> given
    given length 1 3 between? [ extents "one to three extents" refuse ] unless
    3 [| axis | axis given ?nth 1 or c-integer bytes axis 8 * at + set-alien-signed-8 ] each-integer
    bytes ; inline

:: launch-shape ( grid block shared-bytes -- bytes )
    56 <byte-array> 0 grid put-extents 24 block put-extents
    shared-bytes c-integer over 48 set-alien-signed-8 ; inline

CONSTANT: usual-block 256

PRIVATE>

! The grid and the block are each a number, or a sequence of up to three.
:: launch-shared ( arguments kernel grid block shared-bytes -- )
    [
        stream-handle kernel live-handle grid block shared-bytes launch-shape arguments c-values
        cofactor_gpu_launch
    ] gpu-do ;

: launch ( arguments kernel grid block -- ) 0 launch-shared ;

! Launches at least n threads, in blocks of 256.
: launch-threads ( arguments kernel n -- )
    dup c-integer 0 < [ "a count of threads" refuse ] when
    usual-block + 1 - usual-block /i usual-block launch ;

! The share of the GPU's threads that such blocks can fill; 0 if they cannot run.
:: occupancy ( kernel threads shared-bytes -- share )
    8 <byte-array> :> share
    [
        stream-handle kernel live-handle threads c-integer shared-bytes c-integer share
        cofactor_gpu_occupancy
    ] gpu-do share 0 alien-double ;

! Since the process started.
: kernels-compiled ( -- n ) 7 device-property ;
: kernels-read-from-disk ( -- n ) 8 device-property ;
