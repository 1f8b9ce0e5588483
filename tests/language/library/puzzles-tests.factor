! Whole programs about numbers, as people write them, with answers that are known apart.
USING: accessors arrays assocs combinators combinators.short-circuit grouping kernel lists lists.lazy
make math math.combinatorics math.functions math.matrices math.parser math.primes
math.primes.factors math.statistics math.vectors memoize parser ranges sequences sets
tools.test vocabs vocabs.parser ;
IN: library.puzzles-tests

: palindrome? ( seq -- ? ) dup reverse = ;

{ 9009 } [
    90 99 [a..b] dup [ * ] cartesian-map concat [ number>string palindrome? ] filter maximum
] unit-test

{ { 1 3 5 7 9 33 99 313 585 717 } } [
    1 999 2 <range> [ { [ >dec palindrome? ] [ >bin palindrome? ] } 1&& ] { } filter-as
] unit-test

{ 232792560 } [ 20 [1..b] 1 [ lcm ] reduce ] unit-test
{ 1366 648 } [ 1000 2^ 100 factorial [ >digits sum ] bi@ ] unit-test

: aliquot ( n -- m ) divisors but-last sum ;
: amicable? ( n -- ? ) dup aliquot { [ = not ] [ aliquot = ] } 2&& ;

{ V{ 220 284 } } [ 200 300 [a..b] [ amicable? ] filter ] unit-test

: hailstones ( n -- seq )
    [ [ dup , dup 1 > ] [ dup even? [ 2 / ] [ 3 * 1 + ] if ] while drop ] { } make ;

{ 112 9232 } [ 27 hailstones [ length ] [ maximum ] bi ] unit-test

: circular-prime? ( n -- ? ) >digits dup length circular-clump [ digits> prime? ] all? ;

{ 13 } [ 100 primes-upto [ circular-prime? ] count ] unit-test
{ 4231 } [ { 4 3 2 1 } [ digits> prime? ] find-permutation digits> ] unit-test
{ 541 } [ 99 2 [ next-prime ] lfrom-by lnth ] unit-test

: pentagonal? ( n -- ? ) 24 * 1 + sqrt 1 + 6 / 1 mod zero? ;

{ V{ 1 5 12 22 35 } } [ 50 [1..b] [ pentagonal? ] filter ] unit-test

MEMO:: ways-to-pay ( amount coins -- n )
    {
        { [ amount zero? ] [ 1 ] }
        { [ amount 0 < coins empty? or ] [ 0 ] }
        [ amount coins rest-slice ways-to-pay amount coins first - coins ways-to-pay + ]
    } cond ;

{ 242 } [ 100 { 25 10 5 1 } ways-to-pay ] unit-test

: root-2-convergent ( n -- x ) 0 swap [ 2 + recip ] times 1 + ;

{ 1393/985 } [ 8 root-2-convergent ] unit-test

: pascal-row ( n -- row ) { 1 } swap [ [ 0 prefix ] [ 0 suffix ] bi v+ ] times ;

{ 105 } [ 8 <iota> [ pascal-row ] gather [ factors all-unique? ] filter sum ] unit-test
{ 354224848179261915075 } [ { { 1 1 } { 1 0 } } 100 m^n first second ] unit-test

:: merge-lists ( xs ys -- list )
    xs car ys car 2dup < [ drop ] [ nip ] if :> least
    [ least ] [ xs ys [ dup car least = [ cdr ] when ] bi@ merge-lists ] lazy-cons ;

:: smooth-numbers ( -- list )
    f :> all!
    [ 1 ] [ all 2 3 5 [ '[ _ * ] lmap-lazy ] tri-curry@ tri merge-lists merge-lists ] lazy-cons
    dup all! ;

{ { 1 2 3 4 5 6 8 9 10 12 } 1536 } [ smooth-numbers [ 10 ltake list>array ] [ 99 swap lnth ] bi ] unit-test

: peaceful? ( columns -- ? )
    { [ [ + ] map-index all-unique? ] [ [ - ] map-index all-unique? ] } 1&& ;

{ 10 } [ 5 <iota> 0 [ peaceful? [ 1 + ] when ] reduce-permutations ] unit-test
{ 7 6 } [ 6 [1..b] 2 [ sum ] map-selections sorted-histogram last first2 ] unit-test

: escape-time ( c -- n/f ) 0 30 [ drop sq over + dup absq 4 > ] find-integer 2nip ;

{ { f 2 f 1 } } [ { 0 1 C{ 0 1 } C{ 1.0 1.0 } } [ escape-time ] map ] unit-test

: fixed-point ( builder -- quot ) '[ [ dup call call ] curry @ ] dup call ; inline
: factorial-step ( recur -- quot ) '[ [ 1 ] [ dup 1 - _ call * ] if-zero ] ;

{ 720 } [ 6 [ factorial-step ] fixed-point call ] unit-test

! A parsing word that names the vocabulary's entry point
<< SYNTAX: ANSWER: scan-word current-vocab main<< ; >>

: the-answer ( -- ) ;

ANSWER: the-answer

{ the-answer } [ "library.puzzles-tests" vocab-main ] unit-test
