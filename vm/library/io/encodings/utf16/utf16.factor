USING: accessors combinators io io.encodings kernel math math.order sequences ;
IN: io.encodings.utf16

SINGLETONS: utf16 utf16be utf16le ;

ALIAS: utf16n utf16le

ERROR: missing-bom ;

<PRIVATE

UNION: ordered-utf16 utf16be utf16le ;

: in-order ( high low encoding -- first second ) utf16le eq? [ swap ] when ; inline

:: read-unit ( stream encoding -- unit/f )
    stream stream-read1 [
        stream stream-read1 [ encoding in-order swap 8 shift bitor ] [ drop replacement-char ] if*
    ] [ f ] if* ;

:: write-unit ( unit stream encoding -- )
    unit -8 shift unit 0xff bitand encoding in-order [ stream stream-write1 ] bi@ ;

: high-surrogate? ( unit -- ? ) 0xd800 0xdbff between? ;

: low-surrogate? ( unit -- ? ) 0xdc00 0xdfff between? ;

: join-surrogates ( high low -- char )
    dup low-surrogate?
    [ [ 0x3ff bitand ] bi@ swap 10 shift bitor 0x10000 + ] [ 2drop replacement-char ] if ;

PRIVATE>

M:: ordered-utf16 decode-char ( stream encoding -- char/f )
    stream encoding read-unit {
        { [ dup not ] [ ] }
        { [ dup high-surrogate? ] [ stream encoding read-unit 0 or join-surrogates ] }
        { [ dup low-surrogate? ] [ drop replacement-char ] }
        [ ]
    } cond ;

M:: ordered-utf16 encode-char ( char stream encoding -- )
    char 0xffff > [
        char 0x10000 - [ -10 shift 0xd800 bitor ] [ 0x3ff bitand 0xdc00 bitor ] bi
        [ stream encoding write-unit ] bi@
    ] [ char stream encoding write-unit ] if ;

M: utf16 <decoder>
    drop 2 over stream-read {
        { B{ 0xff 0xfe } [ utf16le ] }
        { B{ 0xfe 0xff } [ utf16be ] }
        [ missing-bom ]
    } case <decoder> ;

M: utf16 <encoder> drop B{ 0xff 0xfe } over stream-write utf16le <encoder> ;
