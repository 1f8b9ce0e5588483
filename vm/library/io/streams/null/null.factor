USING: destructors io kernel ;
IN: io.streams.null

SINGLETONS: null-reader null-writer ;
UNION: null-stream null-reader null-writer ;
INSTANCE: null-reader input-stream
INSTANCE: null-writer output-stream

M: null-stream dispose drop ;
M: null-stream stream-element-type drop +character+ ;
M: null-reader stream-read1 drop f ;
M: null-writer stream-write1 2drop ;
M: null-writer stream-write 2drop ;

: with-null-reader ( quot -- ) null-reader swap with-input-stream* ; inline

: with-null-writer ( quot -- ) null-writer swap with-output-stream* ; inline
