USING: arrays assocs kernel math math.functions math.primes math.private sequences sorting vectors ;
IN: math.primes.factors

<PRIVATE

CONSTANT: trial-limit 2000

! Moves the factors from d up to the trial limit into found.
:: divide-out ( n d found -- n' )
    d trial-limit > d sq n > or [ n ] [
        n d divisor? [ d found push n d /i d ] [ n d 1 + 1 bitor ] if found divide-out
    ] if ; inline recursive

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
    0 <vector> :> found
    n 1 > [ n 2 found divide-out dup 1 > [ found split-large ] [ drop ] if ] when
    found sort ;

: group-factors ( n -- seq ) factors [ ] collect-by [ length ] map-values sort-keys ;
: unique-factors ( n -- seq ) group-factors keys ;
: totient ( n -- t ) dup 2 < [ drop 0 ] [ dup unique-factors [ [ /i ] keep 1 - * ] each ] if ;

: divisors ( n -- seq )
    group-factors { 1 } [
        first2 1 + [ ^ ] with map-integers [ * ] cartesian-map concat
    ] reduce sort ;
