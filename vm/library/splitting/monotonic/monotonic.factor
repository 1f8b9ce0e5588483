USING: accessors arrays kernel math math.order sequences sequences.private sorting vectors ;
IN: splitting.monotonic

<PRIVATE

:: monotonic-pieces ( seq quot: ( obj1 obj2 -- ? ) piece: ( from to seq -- piece ) -- pieces )
    0 [ dup seq length < ] [| from |
        from 1 + seq length [| i | i 1 - seq nth-unsafe i seq nth-unsafe quot call not ]
        find-integer-from seq length or :> to
        to from to seq piece call
    ] produce nip ; inline

PRIVATE>

: monotonic-split ( seq quot: ( obj1 obj2 -- ? ) -- pieces ) [ subseq ] monotonic-pieces ; inline

: monotonic-split-slice ( seq quot: ( obj1 obj2 -- ? ) -- pieces )
    [ <slice> ] monotonic-pieces ; inline

TUPLE: downward-slice < slice ;
TUPLE: stable-slice < slice ;
TUPLE: upward-slice < slice ;

<PRIVATE

:: runs ( seq quot class -- slices )
    seq quot [ class boa ] monotonic-pieces [ length 1 > ] filter ; inline

PRIVATE>

: downward-trends ( seq -- slices ) [ after? ] downward-slice runs ;
: stable-trends ( seq -- slices ) [ = ] stable-slice runs ;
: upward-trends ( seq -- slices ) [ before? ] upward-slice runs ;

:: trends ( seq -- slices )
    seq length 1 = [ 0 1 seq stable-slice boa 1array ]
    [ seq downward-trends seq stable-trends seq upward-trends 3append [ from>> ] sort-by ] if ;
