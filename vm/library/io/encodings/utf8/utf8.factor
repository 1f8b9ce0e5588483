IN: io.encodings.utf8

SINGLETON: utf8

<PRIVATE

: utf8>string ( bytes -- string ) >byte-array 0 over (length) (utf8>string) ;

:: read-continuation-bytes ( bits n stream -- code/f )
    n 0 = [ bits ] [
        stream stream-read1 0 or :> byte
        byte 0xc0 bitand 0x80 =
        [ bits 6 shift byte 0x3f bitand bitor n 1 - stream read-continuation-bytes ] [ f ] if
    ] if ;

:: decode-multibyte ( stream lead -- char )
    {
        { [ lead 0xe0 bitand 0xc0 = ] [ 0x1f 1 0x80 ] }
        { [ lead 0xf0 bitand 0xe0 = ] [ 0x0f 2 0x800 ] }
        { [ lead 0xf8 bitand 0xf0 = ] [ 0x07 3 0x10000 ] }
        [ 0 0 1 ]
    } cond :> ( mask n least )
    lead mask bitand n stream read-continuation-bytes 0 or
    dup least 0x10ffff between? [ drop replacement-char ] unless ;

PRIVATE>

M: utf8 decode-char
    drop dup stream-read1
    dup [ dup 0x80 < [ nip ] [ decode-multibyte ] if ] [ nip ] if ;

M: utf8 decode-until
    pick [ 0x80 < ] all?
    [ drop stream-read-until [ dup [ utf8>string ] when ] dip ] [ call-next-method ] if ;

M: utf8 decode-contents drop stream-contents* utf8>string ;

M: utf8 encode-string
    drop [ dup string? [ "" clone-like ] unless (string>utf8) ] dip stream-write ;

M: utf8 encode-char
    pick 0x80 < [ drop stream-write1 ] [ [ 1 swap (new-string) ] 2dip encode-string ] if ;
