! Specialized and bit arrays: a sieve, and heat spreading along a rod.
USING: alien.c-types bit-arrays kernel locals math prettyprint ranges sequences
specialized-arrays ;
SPECIALIZED-ARRAY: double
IN: speed.packed

:: count-primes ( n -- count )
    n 1 + <bit-array> :> composite
    2 n [a..b] [| i |
        i composite nth not
        dup [ i sq n i <range> [ t swap composite set-nth ] each ] when
    ] count ;

:: diffuse ( from to -- to from )
    from length 1 - [1..b) [| i |
        i 1 - from nth i 1 + from nth + 0.25 * i from nth 0.5 * + i to set-nth
    ] each
    to from ;

: main ( -- )
    10,000,000 count-primes .
    1,000 <iota> [ 13 mod >float ] double-array{ } map-as dup clone
    30,000 [ diffuse ] times drop 500 swap nth 1,000,000 * >integer . ;

MAIN: main
