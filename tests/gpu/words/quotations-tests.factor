! Kernels made from quotations give what the same quotations give on the CPU.
USING: accessors alien.c-types arrays assocs combinators combinators.short-circuit
combinators.smart continuations destructors eval gpu gpu.arrays gpu.kernels gpu.memory
gpu.quotations gpu.reductions gpu.streams gpu.types grouping kernel math math.bitwise math.functions math.order
math.combinatorics math.primes math.vectors quotations ranges sequences specialized-arrays tools.test typed ;
FROM: math => float ;
SPECIALIZED-ARRAY: int
IN: gpu.quotations.tests

: close? ( x y -- ? ) { [ = ] [ [ - abs ] [ nip abs 1 max 1e-9 * ] 2bi <= ] } 2|| ;

! Gives the quotations whose results differ. They share one kernel, since compiling is slow.
:: disagreeing ( inputs quots -- quots' )
    quots [ swap 2array ] map-index '[ _ case ] >quotation :> choose
    inputs >gpu :> array
    quots <enumerated> [| i quot |
        array i choose curry gmap gpu> inputs [ quot call( x -- y ) ] map [ close? ] 2all?
    ] assoc-reject values ;

:: collatz ( n -- steps ) 0 n [ dup 1 = ] [ dup even? [ 2 / ] [ 3 * 1 + ] if [ 1 + ] dip ] until drop ;
:: tail-gcd ( a b -- d ) b zero? [ a ] [ b a b mod tail-gcd ] if ;
DEFER: odd-steps
: even-steps ( n -- 0/1 ) [ 1 ] [ 1 - odd-steps ] if-zero ;
: odd-steps ( n -- 0/1 ) [ 0 ] [ 1 - even-steps ] if-zero ;

:: fibonacci ( n -- f )
    0 1 :> ( a! b! ) n [ a b + b a! b! ] times a ;

: split-mix ( n -- n' )
    0x9e3779b97f4a7c15 W+
    dup -30 shift bitxor 0xbf58476d1ce4e5b9 W*
    dup -27 shift bitxor 0x94d049bb133111eb W*
    dup -31 shift bitxor ;

{ { } } [
    { 1 2 7 12 27 40 } {
        [ 18 tail-gcd ] [ even-steps ] [ fibonacci ] [ split-mix 1000003 mod ]
        [ -7 /mod * ] [ neg 5 rem ] [ 12 gcd + ] [ 12 lcm ] [ 1000 * integer-sqrt ] [ 5 97 ^mod ]
        [ 3 ^ ] [ bit-count ] [ log2 ] [ next-power-of-2 ] [ 29 bitroll-32 ] [ 4 >signed ]
        [ split-mix 64 >signed -8 shift ] [ 9 '[ { { [ dup _ < ] [ neg ] } [ 1 + ] } cond ] call ]
        [ 20 <=> { { +lt+ [ 1 ] } { +eq+ [ 2 ] } { +gt+ [ 3 ] } } case ]
        [ <iota> [ sq ] map-sum ] [ [1..b] [ 3 divisor? ] count ] [ <iota> <reversed> rest-slice sum ]
        [| n | 10 [ sq n > ] find-integer [ 100 + ] [ -1 ] if* ]
        [| n | 0 n [ [ + ] each-integer ] each-integer ]
        [ { 3 1 4 1 5 9 2 6 } ?nth 0 or ] [ 5 mod "hello" nth ] [ 3 mod int-array{ 7 -8 9 } nth ]
        [ dup 3 2array swap 2 mod swap nth ] [ { 2 7 12 } index -1 or ]
        [ dup odd? [ 1 + ] [ 2 * ] ? call ] [ [ 1 2 + ] dip [ * ] curry call( x -- y ) ]
        [ '[ _ 2 3 ] sum-outputs ] [ { [ 5 > ] [ 30 < ] [ 2 * ] } 1&& 0 or ]
        [ 5 - { 1 2 3 } ?nth dup not [ drop 0 ] when ]
        [ 5 - { 1 2 3 } ?nth { { f [ 0 ] } [ ] } case ]
        [ 5 - { 1 2 3 } ?nth { { [ dup integer? not ] [ drop 0 ] } [ ] } cond ]
        [ split-mix 5 W* 7 bitroll-64 -11 shift ] [ 6 * 0xff bitand 56 shift -56 shift ]
        [ dup split-mix swap 1 + mod 50 - ] [ split-mix -1 min ] [ split-mix 56 2^ /i 300 - ]
        [ dup 255 bitand swap 20 + bitroll-64 -9 shift ]
        [ prime? 1 0 ? ] [ 1,000,000,000,000 * next-prime ] [ 3,215,031,750 + prime? 1 0 ? ]
        [ 20 min factorial ] [ 26 + dup 2/ nCk 1,000,003 mod ] [ 5 nPk ]
        [ 2 3 3array [ rest ] [ 4 suffix ] bi append sum ] [ 5 6 3array unclip [ sum ] dip * ]
        [ 1 2 3array [| a | a 2 head-slice 1 a copy a third ] call ]
        [ dup 255 bitand dup 9 > [ 2/ ] when sq swap 50 - + 0 < 1 0 ? ]
        [| n | 0 n [ n + 255 bitand ] times dup sq * 10,000,000 neg n + + 0 < 1 0 ? ]
        [| n | 1 2 3 3array :> a { 7 8 9 } n 3 mod head-slice 0 a copy a sum ]
        [ dup neg 32 bits sq + 1000 mod ] [ 62 2^ 58 - + 61 2^ 1 - min prime? 1 0 ? ]
        [ 4,000,000,007 [ * ] keep lcm ] [ 53 2^ + 2 4,000,000,007 ^mod ]
    } disagreeing
] unit-test

TUPLE: point x y ;
TUPLE: circle { radius float } ;
GENERIC: area ( shape -- x )
M: point area drop 0 ;
M: circle area radius>> sq 3 * ;
PREDICATE: small < real abs 1 < ;
GENERIC: damped ( x -- y )
M: real damped 2 / ;
M: small damped call-next-method 1 + ;
TYPED: typed-cube ( x: float -- y: float ) dup sq * ;

: advance ( point -- point' ) [ y>> ] [ [ x>> ] [ y>> ] bi + 2 / ] bi point boa ;

{ { } } [
    { -2.5 -0.25 0.0 0.75 3.0 } {
        [ sq neg e^ ] [ abs 1 + [ log ] [ sqrt ] [ log10 ] tri + + ] [ [ sin ] [ atan ] bi * tanh ]
        [ 4 / [ asin ] [ acos ] bi * ] [ abs 1.5 ^ ] [ 2 swap ^ ] [ sigmoid ] [ 1 mod ] [ sgn ]
        [ { [ floor ] [ ceiling ] [ round ] [ truncate ] } cleave + + + ] [ round-to-even ]
        [ -1 1 clamp ] [ 1/3 * ]
        [ 3 ldexp ] [ double>bits 1 bitor bits>double ] [ 0 = 1 2 ? 0.5 * ]
        [ abs 10 * >integer 1 + collatz ] [ damped ] [ typed-cube ]
        [ dup 0 > [ circle boa ] [ 1 point boa ] if area ]
        [ 1 point boa 5 [ advance ] times y>> ]
        [| x | point new 1 >>x :> p 3 [ p [ x * 1 + ] change-x drop ] times p x>> ]
        [ dup 2array sum float? 1 2 ? ] [ 0 max 0 = 1 2 ? ] [ 3 max integer? 1 2 ? ]
        [ dup 1 3array { 1 2 3 } v+ norm ] [| x | { 1.0 -0.5 0.25 } 0 [ swap x * + ] reduce ]
        [ { { [ dup 0 < ] [ neg ] } { [ dup 1 < ] [ sq ] } [ 1 - ] } cond ]
    } disagreeing
] unit-test

{ { } } [
    { C{ 0.5 -1.5 } C{ -2.0 0.25 } } {
        [ sq 1 + ] [ C{ 1 2 } / ] [ e^ log ] [ sqrt ] [ sin ] [ 3 ^ ] [ C{ 0.5 1 } ^ ] [ asin ]
        [ [ abs ] [ arg ] bi + ] [ conjugate ] [| c | 0 4 [ sq c + ] times ]
    } disagreeing
] unit-test

! The stated differences.
{ t } [
    { 0 } >gpu [| zero |
        zero 1 - sqrt fp-nan? zero 2 + asin fp-nan? and
        1 zero / fp-infinity? and 5 zero /i zero? and
        zero 32 2^ + sq zero? and
    ] gmap gpu> first
] unit-test

: table ( -- array ) { { 1 2 3 } { 4 5 6 } } >gpu ;
: compiled ( -- n ) kernels-compiled kernels-read-from-disk + ;

! Views and broadcasting apply. A new curried value compiles nothing.
:: axpy ( xs ys a -- zs ) xs ys a '[ [ _ * ] dip + ] g2map gpu> ;

{ { { 12 28 } { 14 30 } { 16 32 } } { { 13 32 } { 16 35 } { 19 38 } } 0 } [
    table gtranspose { 10 20 } >gpu [ 2 axpy ] [ compiled -rot 3 axpy compiled rot - ] 2bi
] unit-test

! In place, the result is as if the curried array had been copied first.
{ { 2 3 0 1 } } [ { 1 2 3 0 } >gpu dup '[ _ nth ] gmap! gpu> ] unit-test

! Tables of any rank and layout; one with no axis is a number.
{ { { 22 25 } { 23 26 } { 24 27 } } } [
    { 3 2 } table gtranspose table gsum '[ swap _ nth nth _ + ] gmap-indices gpu>
] unit-test

{ { 2 3 2 6 } } [
    4 table '[ _ [ shape first2 ] [ grank ] [ gcount ] tri 4array nth ] gmap-indices gpu>
] unit-test

! An integer result is not cut to the type of a table, nor to one that it is known to outgrow.
{ { 1,099,511,627,776 } { 3,988,292,386 } } [
    1 { 1 } int32 >gpu-array '[ _ nth 40 shift ] gmap-indices gpu>
    { 2 } uint8 >gpu-array [ 0xedb88320 bitxor ] gmap gpu>
] unit-test

[ { 0x7fffffffffffffe7 } >gpu [ prime? ] gmap gpu> ]
[ message>> "modulus-over-62-bits" subseq-of? ] must-fail-with

! An index out of bounds is an error at the next wait, and the GPU goes on working.
: look-up ( indices -- values ) >gpu { 10 20 30 } >gpu '[ _ nth ] gmap gpu> ;

[ { 0 3 } look-up ] [
    [ gpu-kernel-threw? ]
    [ message>> [ "bounds-error in look-up (" subseq-of? ] [ "for the value 3" tail? ] bi ] bi and and
] must-fail-with

[ { -1 0 } look-up ] [ message>> "for the value -1" tail? ] must-fail-with
[ int-array{ 7 } clone [ { 10 20 30 } >gpu '[ _ nth ] gmap! drop ] with-mapped ]
[ message>> "for the value 7" tail? ] must-fail-with

{ { 30 10 } } [ { 2 0 } look-up ] unit-test

! The identity is combined once, and need not be neutral. The sizes take one block, and several.
: modular-sum ( n -- sum ) 1array int32 giota 5 1009 '[ + _ mod ] greduce gpu> ;

{ t } [ { 100 70,001 } [ [ modular-sum ] [ <iota> sum 5 + 1009 mod ] bi = ] all? ] unit-test
{ 5 } [ { 0 } int64 giota 5 [ + ] greduce gpu> ] unit-test
{ { 4.0 6.25 9.0 } } [ table 0 [ 2 / sq ] [ max ] gmap-reduce-along gpu> ] unit-test
[ { 0 3 } int64 giota 0 [ 2 / sq ] [ max ] gmap-reduce-along ] [ gpu-invalid-argument? ] must-fail-with

! Whole floats stay floats beside an integer identity.
{ 5.0 } [ { 2.0 3.0 -1.0 } >gpu 0 [ [ dup -1.0 = [ drop 0 ] when ] bi@ + ] greduce gpu> ] unit-test

! A scan keeps the order of its operands.
{ { { 1 1 3 } { 4 5 5 } } } [
    { { 1 0 3 } { 4 5 0 } } >gpu 1 0 '[ dup _ = [ drop ] [ nip ] if ] gscan-along gpu>
] unit-test

! It never sees a value that the array lacks, whichever way its lines lie.
: checked-max ( x y -- z ) [ assert-positive ] bi@ max ;

{ { { 1 2 3 } { 4 5 6 } } { 1 2 3 } 9001 } [
    table 0 [ checked-max ] gscan-along gpu>
    { 1 2 3 } >gpu [ checked-max ] gscan gpu>
    9001 [ 1 + ] gmap-indices [ checked-max ] gscan gpu> last
] unit-test

! A graph replays a kernel with the arguments that it was captured with.
{ { 30 10 20 } } [
    { 2 0 1 } >gpu { 10 20 30 } >gpu [ '[ _ nth ] gmap ] capture-graph replay-graph gpu>
] unit-test

! A GPU array may stand in the code itself.
{ { 20 30 } } [ { 1 2 } >gpu { 10 20 30 } >gpu \ nth 2array >quotation gmap gpu> ] unit-test

! Redefining a word reaches a kernel that has run.
: bump ( x -- y ) 1 + ;
: bumped ( -- seq ) { 1 2 } >gpu [ bump ] gmap gpu> ;

{ { 2 3 } { 3 4 } } [
    bumped "USE: math IN: gpu.quotations.tests : bump ( x -- y ) 2 + ;" eval( -- ) bumped
] unit-test

! Bad arguments.
[ { 1 2 } [ ] gmap ] [ gpu-invalid-argument? ] must-fail-with
[ { } [ ] gnmap ] [ gpu-invalid-argument? ] must-fail-with
[ table { 1 2 } >gpu [ + ] g2map ] [ message>> "do not broadcast" subseq-of? ] must-fail-with
[ table { 2 2 3 } gbroadcast [ ] gmap! ] [ gpu-invalid-argument? ] must-fail-with
[ table { 0 1 } [ + ] gscan-along ] [ gpu-invalid-argument? ] must-fail-with
[ table 5 gmap ] [ gpu-cannot-run? ] must-fail-with
[ table table dup dispose '[ _ nth ] gmap ] [ already-disposed? ] must-fail-with
