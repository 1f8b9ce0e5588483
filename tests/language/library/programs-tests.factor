! Whole programs about text, trees and graphs, as people write them.
USING: accessors arrays ascii assocs bit-arrays deques dlists formatting grouping heaps
kernel make math math.order math.parser math.statistics math.vectors ranges sequences
sequences.product sets sorting splitting splitting.monotonic tools.test ;
IN: library.programs-tests

: run-lengths ( string -- string' )
    [ = ] monotonic-split [ [ length ] [ first ] bi "%d%c" sprintf ] map concat ;

{ "3a1b2c" } [ "aaabcc" run-lengths ] unit-test

: anagram-groups ( words -- groups )
    [ sort ] collect-by values [ length 1 > ] filter [ >array ] map sort ;

{ { { "least" "stale" } { "on" "no" } } } [
    "least on stale word no" split-words anagram-groups
] unit-test

: commonest-word ( text -- word )
    >lower [ Letter? not ] split-when harvest sorted-histogram last first ;

{ "the" } [ "The cat, the hat; THE end." commonest-word ] unit-test

: checksum-valid? ( digits -- ? )
    string>digits <reversed> [ odd? [ 2 * 10 /mod + ] when ] map-index sum 10 mod zero? ;

{ t f } [ "49927398716" "49927398717" [ checksum-valid? ] bi@ ] unit-test

CONSTANT: numerals { { 100 "C" } { 90 "XC" } { 50 "L" } { 40 "XL" } { 10 "X" } { 9 "IX" } { 5 "V" }
    { 4 "IV" } { 1 "I" } }

: >numeral ( n -- string )
    [ numerals [ [ /mod swap ] dip <repetition> concat % ] assoc-each drop ] "" make ;

{ "CCXCIV" } [ 294 >numeral ] unit-test

:: edit-distance ( from to -- n )
    from to length [0..b] [| above old i |
        i 1 + to [| left new j |
            left 1 + j 1 + above nth 1 + min j above nth old new = 0 1 ? + min dup
        ] map-index nip i 1 + prefix
    ] reduce-index last ;

{ 3 0 } [ "kitten" "sitting" edit-distance "a" "a" edit-distance ] unit-test

CONSTANT: operators H{ { "+" [ + ] } { "-" [ - ] } { "*" [ * ] } { "/" [ / ] } }

: postfix-value ( text -- x )
    split-words V{ } clone [
        [ operators at ] [ [ [ pop ] [ pop ] [ ] tri -rot swap ] dip call( x y -- z ) ]
        [ string>number ] ?if suffix!
    ] reduce last ;

{ 7/2 } [ "1 2 3 * + 2 /" postfix-value ] unit-test

TUPLE: tree value left right ;

: insert ( tree value -- tree )
    over [
        2dup swap value>> before?
        [ '[ _ insert ] change-left ] [ '[ _ insert ] change-right ] if
    ] [ nip f f tree boa ] if ;

: in-order ( ... tree quot: ( ... value -- ... ) -- ... )
    over [
        [ [ left>> ] dip in-order ] [ [ value>> ] dip call ] [ [ right>> ] dip in-order ] 2tri
    ] [ 2drop ] if ; inline recursive

:: by-level ( root -- values )
    root 1dlist :> queue
    [ queue [ [ value>> , ] [ left>> ] [ right>> ] tri 2array sift queue push-all-front ] slurp-deque ]
    { } make ;

: values-of ( tree -- seq ) [ [ , ] in-order ] { } make ;

{ { 1 2 3 4 5 } { 3 1 5 2 4 } } [
    { 3 5 1 4 2 } f [ insert ] reduce [ values-of ] [ by-level ] bi
] unit-test

:: distances ( graph start -- assoc )
    H{ } clone <min-heap> :> ( settled frontier )
    start 0 frontier heap-push
    frontier [| place cost |
        place settled key? [
            cost place settled set-at
            place graph at [ cost + frontier heap-push ] assoc-each
        ] unless
    ] slurp-heap
    settled ;

{ H{ { "a" 0 } { "b" 3 } { "c" 1 } { "d" 4 } } } [
    H{
        { "a" { { "b" 7 } { "c" 1 } } } { "b" { { "d" 1 } } } { "c" H{ { "b" 2 } { "d" 9 } } }
    } "a" distances
] unit-test

: neighbours ( cell -- cells )
    { { -1 0 1 } { -1 0 1 } } <product-sequence> { 0 0 } swap remove [ v+ ] with map ;

:: next-generation ( cells -- cells' )
    cells [ neighbours ] map concat histogram
    [| cell n | n 3 = n 2 = cell cells in? and or ] assoc-filter keys sort ;

{ { { 0 1 } { 1 1 } { 2 1 } } } [ { { 1 0 } { 1 1 } { 1 2 } } next-generation ] unit-test

: rule-90 ( cells -- cells' ) { f } 1surround 3 <clumps> [ first3 nip xor ] map ;

{ ?{ t f f f t } } [ { f f t f f } rule-90 rule-90 >bit-array ] unit-test

:: survivor ( n step -- i )
    n <iota> V{ } like 0 [ over length 1 > ] [
        step + 1 - over length mod [ swap remove-nth! ] keep
    ] while drop first ;

{ 30 } [ 41 3 survivor ] unit-test

: aligned ( rows -- lines )
    flip [ dup longest length '[ _ CHAR: \s pad-head ] map ] map flip [ join-words ] map ;

{ { " a bbb" "cc   d" } } [ { { "a" "bbb" } { "cc" "d" } } aligned ] unit-test
