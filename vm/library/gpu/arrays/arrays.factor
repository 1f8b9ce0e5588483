! Strided arrays on the GPU: making them, viewing them, and copying them to and from the host.
USING: accessors alien alien.accessors alien.c-types alien.data arrays byte-arrays combinators
destructors gpu gpu.ffi gpu.private gpu.types gpu.types.private io.pathnames kernel math
prettyprint sequences specialized-arrays strings ;
IN: gpu.arrays

TUPLE: gpu-array < gpu-object ;

<PRIVATE

CONSTANT: max-rank 16

: new-array ( quot: ( -- result ) -- array ) gpu-array gpu-new ; inline

:: read-layout ( array -- shape strides )
    max-rank 8 * [ <byte-array> ] [ <byte-array> ] bi :> ( extents steps )
    [ array live-handle extents steps cofactor_gpu_layout ] gpu-call :> rank
    extents steps [| bytes | rank [ bytes swap 8 * alien-signed-8 ] map-integers ] bi@ ;

PRIVATE>

: gpu-type ( array -- type ) '[ _ live-handle cofactor_gpu_type ] gpu-call gpu-types nth ;
: shape ( array -- shape ) read-layout drop ;
! In elements.
: strides ( array -- strides ) read-layout nip ;
: grank ( array -- n ) shape length ;
: gcount ( array -- n ) shape product ;

M: gpu-array element-size gpu-type gpu-type-size ;
M: gpu-array byte-length [ gcount ] [ element-size ] bi * ;

! The contents are whatever the memory held.
:: (gpu-array) ( shape type -- array )
    [ stream-handle type type-number shape c-integers cofactor_gpu_empty ] new-array ;

! Stores a number or an array, broadcast and converted as by a C cast.
:: gassign ( source array -- )
    [ stream-handle 0 source 1value 1 array live-handle cofactor_gpu_apply ] gpu-do ;

: gfilled ( shape type value -- array ) -rot (gpu-array) [ gassign ] keep ;

: <gpu-array> ( shape type -- array ) 0 gfilled ;

! Each element is its row-major index.
:: giota ( shape type -- array )
    shape type (gpu-array) :> array
    [ stream-handle array live-handle 0 0 f cofactor_gpu_generate ] gpu-do array ;

! A contiguous copy.
: gconvert ( array type -- array' ) [ dup shape ] dip (gpu-array) [ gassign ] keep ;

M: gpu-array clone dup gpu-type gconvert ;

! Views share their array's memory, and keep it alive.

! As in Python: an end may be negative, or f for as far as the step leads.
:: gslice ( array axis from to step -- view )
    [ array live-handle axis c-integer from to 2values step c-integer cofactor_gpu_slice ] new-array ;

: greverse ( array axis -- view ) f f -1 gslice ;

:: gindex ( array axis index -- view )
    [ array live-handle axis c-integer index c-integer cofactor_gpu_index ] new-array ;

: gnth ( n array -- view ) 0 rot gindex ;

:: gpermute ( array axes -- view )
    [ array live-handle axes c-integers cofactor_gpu_permute ] new-array ;

: gtranspose ( array -- view ) dup grank <iota> reverse gpermute ;

:: gbroadcast ( array shape -- view )
    [ array live-handle shape c-integers cofactor_gpu_broadcast ] new-array ;

! One extent may be -1. The result is a copy if no strides can describe it.
:: reshape ( array shape -- array' )
    [ stream-handle array live-handle shape c-integers cofactor_gpu_reshape ] new-array ;

:: view ( array type -- view ) [ array live-handle type type-number cofactor_gpu_view ] new-array ;

<PRIVATE

: host-memory? ( obj -- ? ) [ byte-array? ] [ specialized-array? ] bi or ;

: host-bytes ( host -- c-ptr count )
    dup host-memory? [ "a byte array or a specialized array" refuse ] unless
    [ >c-ptr ] [ byte-length ] bi ;

: host-type ( obj -- type/f )
    {
        { [ dup byte-array? ] [ drop uint8 ] }
        { [ dup specialized-array? ] [ element-type c-type>type ] }
        [ drop f ]
    } cond ;

PRIVATE>

! These two copy bytes in row-major order, with no conversion. The sizes must be equal.
:: copy-to-gpu ( host array -- )
    synchronize [ stream-handle array live-handle host host-bytes cofactor_gpu_upload ] gpu-do ;

:: copy-from-gpu ( array host -- )
    synchronize [ stream-handle array live-handle host host-bytes cofactor_gpu_download ] gpu-do ;

<PRIVATE

: nested? ( obj -- ? ) [ sequence? ] [ string? not ] [ ] tri and and ;

:: nested-shape ( obj -- shape )
    V{ } clone :> shape
    obj [ dup nested? ] [
        shape length max-rank = [ "an array can have at most 16 axes" gpu-invalid-argument ] when
        dup length shape push ?first
    ] while drop shape >array ;

:: push-elements ( obj shape values -- )
    shape empty? [
        obj number? obj boolean? or [ obj "a number or a truth value" refuse ] unless
        obj values push
    ] [
        obj nested? [ obj length shape first = ] [ f ] if
        [ obj "a sequence of length " shape first unparse append refuse ] unless
        shape rest :> inner
        obj [ inner values push-elements ] each
    ] if ;

: flat-elements ( obj -- values shape )
    dup nested-shape [ V{ } clone [ push-elements ] keep ] keep ;

:: encode-elements ( values type -- bytes )
    type [ type-number ] [ gpu-type-size ] bi :> ( number size )
    values length size * <byte-array> :> bytes
    values [| value i |
        number value 1value bytes i size * cofactor_gpu_encode check-result drop
    ] each-index bytes ;

: uploaded ( host shape type -- array ) (gpu-array) [ copy-to-gpu ] keep ;

:: elements>gpu ( values shape type -- array ) values type encode-elements shape type uploaded ;

: downloaded ( array -- bytes ) dup byte-length <byte-array> [ copy-from-gpu ] keep ;

:: nest-elements ( bytes at shape type -- obj )
    shape empty? [ bytes at type read-element ] [
        shape rest :> inner
        inner product type gpu-type-size * :> step
        shape first [| i | bytes i step * at + inner type nest-elements ] map-integers
    ] if ;

PRIVATE>

! From a number or nested sequences. A number that the type cannot hold is an error.
:: >gpu-array ( obj type -- array )
    {
        { [ obj gpu-array? ] [ obj type gconvert ] }
        { [ type obj host-type eq? type and ] [ obj obj length 1array type uploaded ] }
        [ obj flat-elements type elements>gpu ]
    } cond ;

! Takes a specialized array's own type, or else bool8, int64, float64 or complex128.
: >gpu ( obj -- array )
    {
        { [ dup gpu-array? ] [ ] }
        { [ dup host-type ] [ dup host-type >gpu-array ] }
        [ flat-elements over widest-type elements>gpu ]
    } cond ;

! Nested arrays, or a number if there is no axis.
: gpu> ( array -- obj ) [ downloaded 0 ] [ shape ] [ gpu-type ] tri nest-elements ;

! Flat. Halves become floats, and each complex number becomes its two parts.
: gpu>c-array ( array -- specialized-array )
    dup gpu-type {
        { float16 [ float32 gconvert [ gpu>c-array ] with-disposal ] }
        { complex64 [ downloaded alien.c-types:float cast-array ] }
        { complex128 [ downloaded double cast-array ] }
        [ [ downloaded ] dip type>c-type cast-array ]
    } case ;

: gpu. ( array -- ) gpu> . ;

:: load-npy ( path -- array )
    synchronize [ stream-handle path absolute-path cofactor_gpu_load_npy ] new-array ;

:: save-npy ( array path -- )
    synchronize [ stream-handle array live-handle path absolute-path cofactor_gpu_save_npy ] gpu-do ;
