USING: byte-arrays io io.encodings io.encodings.utf8 io.streams.byte-array kernel primitives
sequences strings ;
IN: io.encodings.string

: decode ( byte-array encoding -- string )
    dup utf8 eq?
    [ drop B{ } like 0 over length (utf8>string) ] [ <byte-reader> stream-contents ] if ;

: encode ( string encoding -- byte-array )
    dup utf8 eq?
    [ drop "" like (string>utf8) ] [ <byte-writer> [ stream-write ] keep written-bytes ] if ;
