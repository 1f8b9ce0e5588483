! Hinted and typed code with unchecked indexing: a matrix product and an insertion sort.
USING: arrays hints kernel locals math math.private prettyprint sequences sequences.private typed ;
IN: speed.hinted

TYPED:: row-by-column ( a: array b: array i: fixnum j: fixnum n: fixnum -- x: float )
    0.0 n [| k | i n * k + a nth-unsafe k n * j + b nth-unsafe * + ] each-integer ;

:: squared ( a n -- a' ) n sq <iota> [| p | a a p n /mod n row-by-column ] map ;

:: insertion-sort ( seq -- )
    seq length [| i |
        i seq nth-unsafe :> x
        i [ dup 0 > [ dup 1 fixnum-fast seq nth-unsafe x > ] [ f ] if ]
        [ [ 1 fixnum-fast dup seq nth-unsafe ] keep seq set-nth-unsafe ] while
        x swap seq set-nth-unsafe
    ] each-integer ;

HINTS: insertion-sort array ;

: main ( -- )
    90,000 <iota> [ 7 mod 0.25 * ] map 300 squared sum >integer .
    16,000 <iota> [ 7919 * 10007 mod ] map dup insertion-sort 5,000 swap nth . ;

MAIN: main
