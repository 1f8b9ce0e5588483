! The element types, and how their values lie in host memory.
USING: alien.accessors alien.c-types combinators gpu.ffi gpu.private kernel math sequences ;
IN: gpu.types

SYMBOLS: bool8 int8 uint8 int16 uint16 int32 uint32 int64 uint64 float16 float32 float64
    complex64 complex128 ;

! In the order of the C API.
CONSTANT: gpu-types {
    bool8 int8 uint8 int16 uint16 int32 uint32 int64 uint64 float16 float32 float64
    complex64 complex128
}

<PRIVATE

: type-number ( type -- n ) dup gpu-types index [ nip ] [ "a GPU element type" refuse ] if* ;

CONSTANT: c-types {
    bool char uchar short ushort int uint long ulong f alien.c-types:float double f f
}

! f for halves and complex numbers, which C arrays do not hold.
: type>c-type ( type -- c-type/f ) type-number c-types nth ;

:: c-type>type ( c-type -- type/f )
    c-types [ dup [ lookup-c-type c-type lookup-c-type eq? ] when ] find drop
    dup [ gpu-types nth ] when ;

:: read-element ( bytes at type -- value )
    bytes at type {
        { bool8 [ alien-unsigned-1 0 > ] }
        { int8 [ alien-signed-1 ] }
        { uint8 [ alien-unsigned-1 ] }
        { int16 [ alien-signed-2 ] }
        { uint16 [ alien-unsigned-2 ] }
        { int32 [ alien-signed-4 ] }
        { uint32 [ alien-unsigned-4 ] }
        { int64 [ alien-signed-8 ] }
        { uint64 [ alien-unsigned-8 ] }
        { float16 [ alien-unsigned-2 cofactor_gpu_half_value ] }
        { float32 [ alien-float ] }
        { float64 [ alien-double ] }
        { complex64 [ alien-float bytes at 4 + alien-float rect> ] }
        { complex128 [ alien-double bytes at 8 + alien-double rect> ] }
    } case ;

: widest-type ( values -- type )
    {
        { [ dup empty? ] [ float64 ] }
        { [ dup [ boolean? ] all? ] [ bool8 ] }
        { [ dup [ complex? ] any? ] [ complex128 ] }
        { [ dup [ real? ] filter [ integer? ] all? ] [ int64 ] }
        [ float64 ]
    } cond nip ;

PRIVATE>

: gpu-type-size ( type -- bytes ) type-number { 1 1 1 2 2 4 4 8 8 2 4 8 8 16 } nth ;
