! How the System V ABI passes a struct: in memory if it is over 16 bytes or has an unaligned field,
! otherwise each 8 bytes in a float register if they hold only floats, else in an integer one.
! libffi knows neither unions nor packing, so it gets a struct that is passed the same way.
IN: classes.struct.private

! { { offset size float? } ... }
GENERIC#: scalars-at 1 ( c-type offset -- scalars )

M: scalar-type scalars-at swap [ size>> ] [ kind>> "fd" member? ] bi 3array 1array ;

M:: array-type scalars-at ( type offset -- scalars )
    type element>> lookup-c-type :> element
    type count>> <iota> [ element swap element size>> * offset + scalars-at ] map concat ;

M:: struct-c-type scalars-at ( type offset -- scalars )
    type fields>> [| field |
        field bits>> [ field offset>> 8 /i offset + 1 f 3array 1array ]
        [ field type>> lookup-c-type field offset>> offset + scalars-at ] if
    ] map concat ;

: in-memory? ( type -- ? )
    dup size>> 16 > [ drop t ] [ 0 scalars-at [ first2 mod 0 = not ] any? ] if ;

:: eightbyte-code ( type from -- string )
    type size>> from - 8 min :> size
    type 0 scalars-at [ first from - 0 7 between? ] filter [ third ] all?
    [ size 4 > "d" "f" ? ] [ size CHAR: B <string> ] if ;

M:: struct-c-type ffi-code ( type -- string )
    type in-memory? [ type size>> number>string "<" ">" surround ] [
        type size>> 8 align 8 /i <iota> [ type swap 8 * eightbyte-code ] map concat "{" "}" surround
    ] if ;

IN: classes.struct
