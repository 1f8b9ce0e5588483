! Random quotations give the same results on the CPU and in a kernel. The seeds are fixed; set
! COFACTOR_KERNEL_SEEDS to a number to try that many.
USING: accessors arrays assocs combinators environment eval formatting gpu.arrays gpu.quotations
gpu.types kernel math math.functions math.order math.parser namespaces quotations sequences splitting
tools.test ;
IN: gpu.random-quotations.tests

TUPLE: duo left right ;
SYMBOLS: low middle high ;

GENERIC: weigh ( obj -- x )
M: duo weigh [ left>> ] [ right>> ] bi - ;
M: real weigh 2 * ;

: rank ( n -- symbol ) 3 rem { low middle high } nth ;
:: digit-sum ( total n -- total' ) n zero? [ total ] [ n 10 /mod total + swap digit-sum ] if ;

! Each form gives one value: I an integer, U one of 64 bits, F a float, B a truth value and C a
! complex number. They keep clear of the stated differences: integers stay small, and no divisor is
! zero. Floats are compared only after a shift by an odd amount, so that no rounding can tip a test.
CONSTANT: forms H{
    { "I" {
        "I I +" "I I -" "I I * 1009 mod" "I I abs 1 + /i" "I I abs 1 + rem" "I 7 /mod -"
        "I I bitand" "I I bitor" "I I bitxor" "I bitnot" "I I 7 bitand 4 - shift" "I abs bit-count"
        "I I min" "I I max" "I neg" "I sgn" "I -9 9 clamp" "I I gcd nip" "0 I abs digit-sum"
        "B [ I ] [ I ] if" "B I I ?" "I B [ I + ] when" "B I and [ I + ] [ I ] if*"
        "{ { [ B ] [ I ] } { [ B ] [ I ] } [ I ] } cond"
        "I 3 rem { { 0 [ I ] } { 1 [ I ] } [ I + ] } case"
        "I rank { { low [ I ] } { high [ I ] } [ drop 5 ] } case"
        "I I I rot - swap drop" "I I over [ + ] dip -" "I I tuck - +" "I [ I + ] [ I - ] bi bitxor"
        "I I [ I + ] bi@ -" "I I [ neg ] [ I + ] bi* +" "I { [ 1 + ] [ I - ] [ 2/ ] } cleave + +"
        "I I 3 bitand [ 3 * I + 1009 mod ] times" "0 I 7 bitand [ + I bitxor ] each-integer"
        "I abs [ dup 9 > ] [ 3 /i ] while" "I 7 bitand <iota> [ I + ] map-sum"
        "I 7 bitand [ I + 3 divisor? ] find-integer [ -1 ] unless*"
        "[let I :> a! 2 [ B [ a I + a! ] when ] times a ]"
        "[let I :> n I n - ]" "I I '[ _ - ] call" "I B [ 1 + ] [ sq 97 mod ] ? call"
        "I I duo boa B [ [ I + ] change-left ] when weigh" "B [ I ] [ I I duo boa ] if weigh"
        "I 3 rem I I I 3array nth" "F 0.0137 + sin 50 * floor >integer"
        "I 5 rem table nth" "I table ?nth dup not [ drop I ] when" "table [ I * 97 mod ] map-sum"
        "U 1009 mod I -" "U -56 shift"
    } }
    { "U" {
        "U U W+" "U U W-" "U U W*" "U U bitxor" "U 13 bitroll-64" "U I 63 bitand bitroll-64"
        "U -7 shift" "U 32 bits U 32 bits *" "U U max" "B U U ?" "I 64 bits"
    } }
    { "F" {
        "F F +" "F F -" "F F * tanh" "F F abs 1 + /" "F I +" "I 8 /f" "F neg" "F sin" "F cos"
        "F atan" "F tanh e^" "F abs 1 + log" "F abs 1 + sqrt" "F tanh 3 ^" "F abs 1 + F sin ^"
        "F F min" "F F max" "F F 0.25 lerp" "B [ F ] [ F ] if" "B F I ? >float" "I 3 / F +"
        "F I 3 bitand [ cos F + ] times" "0 3 [ F * + ] each-integer"
        "[let F :> x! x F + x! x ]" "F F duo boa weigh" "F F 2array { 0.5 2 } vdot"
        "C real-part" "C abs"
    } }
    { "B" {
        "I I <" "I I >=" "I I =" "I even?" "I 2 bit?" "I I I between?" "F 0.0137 + F <" "B not"
        "B B and" "B B or" "B B xor" "B B =" "I { [ 0 > ] [ odd? ] } 1&&" "{ [ B ] [ B ] } 0||"
        "U U <" "I I <=> +lt+ =" "I rank I rank eq?" "4 [ I > ] all-integers?"
    } }
    { "C" { "C C +" "C F cis *" "C C absq 1 + /" "C conjugate" "C F +" "B C C ?" } }
}

CONSTANT: leaves H{
    { "I" { "n" "n" "n" "3" "-7" "100" } }
    { "U" { "n 64 bits" "0x9e3779b97f4a7c15" } }
    { "F" { "x" "x" "x" "0.5" "-1.75" } }
    { "B" { "n 0 >" "x 0.3 <" "n odd?" "t" "f" } }
    { "C" { "x 0.5 rect>" "C{ 1.0 -2.0 }" } }
}

SYMBOL: state

: next-number ( -- n ) state [ 48271 * 0x7fffffff mod dup ] change ;
: pick-one ( seq -- elt ) [ length next-number swap mod ] [ nth ] bi ;

:: random-text ( kind depth -- text )
    kind depth 0 > forms leaves ? at pick-one " " split
    [ dup forms key? [ depth 1 - next-number 4 mod 3 /i - random-text ] when ] map " " join ;

: read-quotation ( text -- quot )
    "USING: accessors arrays combinators combinators.short-circuit gpu.random-quotations.tests
    kernel math math.bitwise math.functions math.order math.vectors sequences ; [| x n table | %s ]"
    sprintf eval( -- quot ) ;

: close? ( x y -- ? ) 2dup = [ 2drop t ] [ [ - abs ] [ nip abs 1 max 1e-9 * ] 2bi <= ] if ;

CONSTANT: quotations-in-a-kernel 12
CONSTANT: elements 64
CONSTANT: table { 31 -4 15 9 -26 }

! Beside narrower arrays, a result of 33 to 63 bits would be cast to int32.
: random-integer-type ( kind -- type ) "U" = [ int64 ] [ { int16 int32 int64 } pick-one ] if ;

: combiner ( kind -- quot ) { { "U" [ [ max ] ] } { "B" [ [ xor ] ] } [ drop [ + ] ] } case ;

! The texts whose results differ, mapped or reduced. They share kernels, since compiling is slow.
:: disagreeing ( kind seed -- texts )
    seed 7919 * kind first + state set
    elements [ next-number 6001 mod 3000 - 997 /f ] replicate :> xs
    elements [ next-number 401 mod 200 - ] replicate :> ns
    quotations-in-a-kernel [ kind 3 random-text ] replicate :> texts
    texts [ read-quotation ] map :> quots
    quots [ swap 2array ] map-index \ case 2array >quotation :> choose
    xs >gpu ns kind random-integer-type >gpu-array :> ( gpu-xs gpu-ns )
    texts <enumerated> [| i text |
        xs ns [ table i quots nth call( x n table -- y ) ] 2map :> expected
        table >gpu i choose 2curry :> quot
        gpu-xs gpu-ns quot g2map gpu> expected [ close? ] 2all?
        gpu-xs gpu-ns quot kind combiner g2map-reduce gpu>
        expected [ ] [ kind combiner call( x y -- z ) ] map-reduce close? and
    ] assoc-reject values ;

: seeds ( -- n ) "COFACTOR_KERNEL_SEEDS" os-env [ string>number ] [ 1 ] if* ;

{ { } } [
    seeds <iota> [| seed | { "I" "U" "F" "B" "C" } [ seed disagreeing ] map concat ] map concat
] unit-test
