! Where the fields of a struct lie, and the code that reads and writes them.
IN: classes.struct.private

! A bit field may not cross a multiple of its type's alignment.
:: place-field ( bit field packed? -- bit' )
    packed? [ 8 ] [ field type>> c-type-align 8 * ] if :> unit
    field bits>> [| bits |
        packed? bit unit mod bits + unit <= or [ bit ] [ bit unit align ] if
        [ field offset<< ] [ bits + ] bi
    ] [ bit unit align [ 8 /i field offset<< ] [ field type>> heap-size 8 * + ] bi ] if* ;

: place-fields ( fields packed? -- size ) [ 0 ] dip '[ _ place-field ] reduce 8 align 8 /i ;

:: bit-span ( offset bits -- from count )
    offset 8 /i dup offset bits + 8 align 8 /i swap - ;

:: read-bytes ( struct from count -- n )
    0 count [| i | struct from i + 1 field-place CHAR: B (load) i 8 * shift bitor ] each-integer ;

:: read-bits ( struct offset bits signed? -- n )
    struct offset bits bit-span read-bytes offset 8 mod neg shift bits 2^ 1 - bitand
    signed? [ dup bits 1 - bit? [ bits 2^ - ] when ] when ;

:: write-bits ( n struct offset bits -- )
    offset bits bit-span :> ( from count )
    bits 2^ 1 - offset 8 mod shift :> mask
    struct from count read-bytes mask bitnot bitand n offset 8 mod shift mask bitand bitor :> all
    count [| i |
        all i -8 * shift 0xff bitand struct from i + 1 field-place CHAR: B (store)
    ] each-integer ;

:: field-reader ( field -- quot: ( struct -- value ) )
    field type>> lookup-c-type :> type
    field offset>> field bits>>
    [ type c-type-signed type boxer>> '[ _ _ _ read-bits @ ] ]
    [ type size>> type place-reader '[ _ _ field-place @ ] ] if* ;

:: field-writer ( field -- quot: ( value struct -- ) )
    field type>> lookup-c-type :> type
    field bits>>
    [ type unboxer>> field offset>> field bits>> '[ _ dip _ _ write-bits ] ]
    [ field offset>> type size>> type place-writer '[ _ _ field-place @ ] ] if ;

IN: classes.struct
