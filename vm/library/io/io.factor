IN: io

SYMBOLS: +byte+ +character+ ;

GENERIC: stream-element-type ( stream -- type )
GENERIC: stream-read1 ( stream -- elt )
GENERIC: stream-read-unsafe ( n buf stream -- count )
GENERIC: stream-read-partial-unsafe ( n buf stream -- count )
GENERIC: stream-read-until ( seps stream -- seq sep/f )
GENERIC: stream-readln ( stream -- str/f )
GENERIC: stream-contents* ( stream -- seq )
GENERIC: stream-write1 ( elt stream -- )
GENERIC: stream-write ( data stream -- )
GENERIC: stream-flush ( stream -- )
GENERIC: stream-nl ( stream -- )
GENERIC: stream-tell ( stream -- n )
GENERIC: stream-seek ( n seek-type stream -- )
GENERIC: stream-seekable? ( stream -- ? )
GENERIC: stream-length ( stream -- n/f )

ERROR: bad-seek-type type ;

SINGLETONS: seek-absolute seek-relative seek-end ;

! Each is also the variable that holds the current stream.
MIXIN: input-stream
MIXIN: output-stream
SYMBOL: error-stream

: stream-print ( str stream -- ) [ stream-write ] [ stream-nl ] bi ; inline
: stream-bl ( stream -- ) CHAR: \s swap stream-write1 ;

: write1 ( elt -- ) output-stream get stream-write1 ;
: write ( seq -- ) output-stream get stream-write ;
: print ( str -- ) output-stream get stream-print ;
: flush ( -- ) output-stream get stream-flush ;
: nl ( -- ) output-stream get stream-nl ;
: bl ( -- ) output-stream get stream-bl ;
: write-lines ( seq -- ) [ print ] each ;
: tell-output ( -- n ) output-stream get stream-tell ;
: seek-output ( n seek-type -- ) output-stream get stream-seek ;

: stream-exemplar ( stream -- exemplar ) stream-element-type +byte+ eq? B{ } "" ? ;

<PRIVATE

: <read-buffer> ( n stream -- buf ) stream-exemplar new-sequence ;

: filled-part ( count buf -- seq/f )
    over 0 = [ 2drop f ] [ 2dup length = [ nip ] [ (resize) ] if ] if ;

: filled-slice ( count buf -- slice more? ) over head-slice swap 0 > ;

PRIVATE>

:: stream-read ( n stream -- seq/f )
    n stream <read-buffer> :> buf
    n buf stream stream-read-unsafe buf filled-part ;

:: stream-read-partial ( n stream -- seq/f )
    n stream <read-buffer> :> buf
    n buf stream stream-read-partial-unsafe buf filled-part ;

:: stream-read-into ( buf stream -- buf-slice more? )
    buf length buf stream stream-read-unsafe buf filled-slice ;

:: stream-read-partial-into ( buf stream -- buf-slice more? )
    buf length buf stream stream-read-partial-unsafe buf filled-slice ;

: read1 ( -- elt ) input-stream get stream-read1 ;
: read ( n -- seq ) input-stream get stream-read ;
: readln ( -- str/f ) input-stream get stream-readln ;
: read-until ( seps -- seq sep/f ) input-stream get stream-read-until ;
: read-partial ( n -- seq ) input-stream get stream-read-partial ;
: read-into ( buf -- buf-slice more? ) input-stream get stream-read-into ;
: read-partial-into ( buf -- buf-slice more? ) input-stream get stream-read-partial-into ;
: tell-input ( -- n ) input-stream get stream-tell ;
: seek-input ( n seek-type -- ) input-stream get stream-seek ;

: with-input-stream* ( stream quot -- ) input-stream swap with-variable ; inline
: with-output-stream* ( stream quot -- ) output-stream swap with-variable ; inline
: with-error-stream* ( stream quot -- ) error-stream swap with-variable ; inline
: with-input-stream ( stream quot -- ) '[ _ with-input-stream* ] with-disposal ; inline
: with-output-stream ( stream quot -- ) '[ _ with-output-stream* ] with-disposal ; inline
: with-error-stream ( stream quot -- ) '[ _ with-error-stream* ] with-disposal ; inline

: with-streams* ( input output quot -- )
    '[ _ _ with-output-stream* ] with-input-stream* ; inline

: with-streams ( input output quot -- )
    '[ _ _ with-output-stream ] with-input-stream ; inline

: with-output+error-stream* ( stream quot -- )
    dupd '[ _ _ with-error-stream* ] with-output-stream* ; inline

: with-output+error-stream ( stream quot -- )
    '[ _ with-output+error-stream* ] with-disposal ; inline

: with-output>error ( quot -- ) error-stream get swap with-output-stream* ; inline
: with-error>output ( quot -- ) output-stream get swap with-error-stream* ; inline

: each-morsel ( ..a handler: ( ..a data -- ..b ) reader: ( ..b -- ..a data ) -- ..a )
    [ dup ] compose swap while drop ; inline

: each-stream-line ( ... stream quot: ( ... line -- ... ) -- ... )
    swap '[ _ stream-readln ] each-morsel ; inline

: each-stream-block-size ( ... stream quot: ( ... block -- ... ) size -- ... )
    rot '[ _ _ stream-read-partial ] each-morsel ; inline

: each-stream-block ( ... stream quot: ( ... block -- ... ) -- ... )
    65536 each-stream-block-size ; inline

: each-line ( ... quot: ( ... line -- ... ) -- ... )
    input-stream get swap each-stream-line ; inline

: each-block ( ... quot: ( ... block -- ... ) -- ... )
    input-stream get swap each-stream-block ; inline

: each-block-size ( ... quot: ( ... block -- ... ) size -- ... )
    input-stream get -rot each-stream-block-size ; inline

: stream-lines ( stream -- seq )
    [ V{ } clone [ '[ _ push ] each-stream-line ] keep >array ] with-disposal ;

: stream-contents ( stream -- seq ) [ stream-contents* ] with-disposal ;

: read-lines ( -- seq ) input-stream get stream-lines ;

: read-contents ( -- seq ) input-stream get stream-contents ;

: stream-copy* ( in out -- ) '[ _ stream-write ] each-stream-block ;

: stream-copy ( in out -- ) '[ _ [ stream-copy* ] with-disposal ] with-disposal ;

! A stream needs only stream-read1 or stream-write1.

:: read-elements-into ( n buf stream -- count )
    0 [ dup n < [ stream stream-read1 ] [ f ] if dup ]
    [ over buf set-nth 1 + ] while drop ;

:: read-elements-until ( seps stream -- seq sep/f )
    V{ } clone :> elements
    [ stream stream-read1 dup [ dup seps member? not ] [ f ] if ] [ elements push ] while :> sep
    sep not elements empty? and [ f ] [ elements stream stream-exemplar like ] if sep ;

M: input-stream stream-read-unsafe read-elements-into ;
M: input-stream stream-read-partial-unsafe stream-read-unsafe ;
M: input-stream stream-read-until read-elements-until ;
M: input-stream stream-readln "\n" swap stream-read-until drop ;
M: input-stream stream-seekable? drop f ;
M: input-stream stream-length drop f ;

M:: input-stream stream-contents* ( stream -- seq )
    V{ } clone :> blocks
    stream [ blocks push ] each-stream-block
    blocks stream stream-exemplar concat-as ;

M: output-stream stream-write '[ _ stream-write1 ] each ;
M: output-stream stream-flush drop ;
M: output-stream stream-nl CHAR: \n swap stream-write1 ;
M: output-stream stream-seekable? drop f ;
M: output-stream stream-length drop f ;

M: f stream-read1 ;
M: f stream-read-unsafe 3drop 0 ;
M: f stream-read-partial-unsafe 3drop 0 ;
M: f stream-read-until 2drop f f ;
M: f stream-readln ;
M: f stream-contents* ;
M: f stream-write1 2drop ;
M: f stream-write 2drop ;
M: f stream-flush drop ;
M: f stream-nl drop ;
