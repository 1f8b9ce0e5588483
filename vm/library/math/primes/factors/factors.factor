USING: arrays assocs combinators kernel literals math math.functions math.primes math.private
sequences sorting splitting.monotonic vectors ;
IN: math.primes.factors

<PRIVATE

CONSTANT: trial-primes $[ 2000 primes-upto >array ]

! Moves the factors among the trial primes from the ith on into found. Gives 1 if none is left.
:: divide-out ( n i found -- n' )
    i trial-primes ?nth :> p
    {
        { [ p not ] [ n ] }
        { [ p sq n > ] [ n 1 > [ n found push ] when 1 ] }
        { [ n p divisor? ] [ p found push n p /i i found divide-out ] }
        [ n i 1 + found divide-out ]
    } cond ; inline recursive

! Pollard's rho method. May give n itself.
:: rho ( n c -- divisor )
    2 2 [
        [ sq c + n mod ] [ sq c + n mod sq c + n mod ] bi* 2dup - n simple-gcd dup 1 =
    ] [ drop ] while 2nip ;

:: proper-divisor ( n -- divisor )
    n integer-square-root dup sq n = [
        drop 1 [ n over rho dup n = ] [ drop 1 + ] while nip
    ] unless ;

:: split-large ( n found -- )
    n prime? [ n found push ] [ n proper-divisor n over /i [ found split-large ] bi@ ] if ;

PRIVATE>

:: factors ( n -- seq )
    8 <vector> :> found
    n 0 found divide-out dup 1 > [ found split-large found sort ] [ drop found >array ] if ;

: group-factors ( n -- seq )
    factors [ = ] monotonic-split-slice [ [ first ] [ length ] bi 2array ] map ;

: unique-factors ( n -- seq ) group-factors keys ;
: totient ( n -- t ) dup 2 < [ drop 0 ] [ dup unique-factors [ [ /i ] keep 1 - * ] each ] if ;

: divisors ( n -- seq )
    group-factors { 1 } [
        first2 1 + [ ^ ] with map-integers [ * ] cartesian-map concat
    ] reduce sort ;
