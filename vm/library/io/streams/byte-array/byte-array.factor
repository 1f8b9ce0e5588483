USING: accessors byte-arrays byte-vectors io io.encodings io.streams.sequence kernel sequences ;
IN: io.streams.byte-array

TUPLE: byte-reader < sequence-reader ;

M: byte-reader stream-element-type drop +byte+ ;

: <byte-reader> ( byte-array encoding -- stream ) [ B{ } like 0 byte-reader boa ] dip <decoder> ;

: with-byte-reader ( byte-array encoding quot -- )
    [ <byte-reader> ] dip with-input-stream* ; inline

: <byte-writer> ( encoding -- stream ) 64 <byte-vector> swap <encoder> ; inline

: written-bytes ( stream -- byte-array ) dup encoder? [ stream>> ] when >byte-array ;

: with-byte-writer ( encoding quot -- byte-array )
    [ <byte-writer> ] dip [ with-output-stream* ] keepd written-bytes ; inline
