! Continuations: a generator that walks a tree, and early exits.
USING: accessors continuations kernel locals math prettyprint sequences ;
IN: speed.generators

TUPLE: generator producer consumer ;

:: emit ( value generator -- )
    [ generator producer<< value generator consumer>> continue-with ] callcc0 ;

:: walk ( low high generator -- )
    low high < [
        low high + 2/ :> middle
        low middle generator walk
        middle generator emit
        middle 1 + high generator walk
    ] when ;

:: next-value ( generator -- value/f )
    [
        generator consumer<<
        generator producer>> [ continue ] when*
        0 500,000 generator walk
        f generator consumer>> continue-with
    ] callcc1 ;

:: drain ( generator -- total )
    0 :> total!
    [ generator next-value dup ] [ total + total! ] while drop total ;

:: first-divisor ( n -- d )
    [| exit | 8 [ 2 + n over mod zero? [ exit continue-with ] [ drop ] if ] each-integer 0 ]
    callcc1 ;

: main ( -- ) generator new drain . 1,000,000 <iota> [ first-divisor ] map-sum . ;

MAIN: main
