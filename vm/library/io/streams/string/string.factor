USING: accessors io io.streams.sequence kernel math sbufs sequences strings ;
IN: io.streams.string

TUPLE: string-reader < sequence-reader ;

: <string-reader> ( str -- stream ) 0 string-reader boa ;

M: string-reader stream-element-type drop +character+ ;

M:: string-reader stream-readln ( stream -- str/f )
    "\r\n" stream stream-read-until CHAR: \r eq? [
        stream i>> stream underlying>> ?nth CHAR: \n eq? [ stream stream-read1 drop ] when
    ] when ;

: with-string-reader ( str quot -- ) [ <string-reader> ] dip with-input-stream* ; inline

: <string-writer> ( -- stream ) 64 <sbuf> ; inline

: with-string-writer ( quot -- str )
    <string-writer> [ swap with-output-stream* ] keep >string ; inline

: output>string ( quot -- str ) [ call( -- ) ] with-string-writer ;
