! Reading from a sequence, and writing to a growable one.
USING: accessors byte-vectors combinators destructors growable io io.descriptors kernel math
math.order sbufs sequences strings ;
IN: io.streams.sequence

TUPLE: sequence-reader underlying i ;

INSTANCE: sequence-reader input-stream

<PRIVATE

: unread-count ( stream -- n ) [ underlying>> length ] [ i>> ] bi - 0 max ; inline

:: take ( n stream -- seq )
    stream i>> stream underlying>> length min :> from
    from n + stream i<<
    from from n + stream underlying>> subseq stream stream-exemplar like ;

PRIVATE>

M: sequence-reader stream-read1
    dup [ i>> ] [ underlying>> ] bi ?nth [ swap [ 1 + ] change-i drop ] [ drop f ] if* ;

M:: sequence-reader stream-read-unsafe ( n buf stream -- count )
    n stream unread-count min dup stream take
    dup string? [ 0 buf copy ] [ 0 buf fill-buffer ] if ;

M:: sequence-reader stream-read-until ( seps stream -- seq sep/f )
    stream unread-count 0 = [ f f ] [
        stream i>> stream underlying>> [ seps member? ] find-from drop
        [ stream i>> - ] [ stream unread-count ] if* stream take
        stream stream-read1
    ] if ;

M: sequence-reader stream-contents* [ unread-count ] keep take ;
M: sequence-reader stream-tell i>> ;
M: sequence-reader stream-seekable? drop t ;
M: sequence-reader stream-length underlying>> length ;
M: sequence-reader dispose drop ;

M:: sequence-reader stream-seek ( n seek-type stream -- )
    seek-type {
        { seek-absolute [ 0 ] }
        { seek-relative [ stream i>> ] }
        { seek-end [ stream stream-length ] }
        [ bad-seek-type ]
    } case n + assert-non-negative stream i<< ;

INSTANCE: growable output-stream

M: growable stream-write1 push ;
M: growable stream-write push-all ;
M: growable stream-tell length ;
M: growable stream-length length ;
M: growable dispose drop ;
M: byte-vector stream-write [ dup string? [ >written-bytes ] unless ] dip push-all ;
M: sbuf stream-element-type drop +character+ ;
M: byte-vector stream-element-type drop +byte+ ;
