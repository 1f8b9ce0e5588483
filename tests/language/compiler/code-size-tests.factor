! Programs that would make a naive specializer emit code without end.
USING: arrays assocs combinators continuations eval formatting kernel math quotations sequences sets
tools.counters tools.test ;
IN: compiler.code-size-tests

: define-words ( lines -- )
    "\n" join "USING: arrays kernel math sequences ; IN: compiler.code-size-tests.made\n" prepend
    eval( -- ) ;

: made ( source -- quot )
    "USING: arrays kernel math quotations sequences compiler.code-size-tests.made ; [ " " ]" surround
    eval( -- quot ) ;

:: with-code-size ( source -- result bytes )
    source made :> quot
    [ quot call( -- result ) ] counters-during "code-bytes" of ;

: numbered ( n format -- lines ) '[ dup dup 3array _ vsprintf ] { } map-integers-as ;

! Four calls in a row on objects of 100 classes would be 100^4 paths.
{ "GENERIC: rank ( object -- n )" }
100 "TUPLE: kind%d ; M: kind%d rank drop %d ;" numbered append
": objects ( -- seq ) {" 100 <iota> [ " T{ kind%d }" sprintf ] map concat " } ;" 3append suffix
":: four-ranks ( i -- n ) { 1 3 7 11 } [ i * 100 mod objects nth ] map first4
    [ [ rank ] bi@ + ] 2bi@ + ;" suffix
define-words

{ 19800 t } [ "100 <iota> [ four-ranks ] map-sum" with-code-size 40,000 < ] unit-test

! Each level calls the one below twice, so inlining them all would make 2^18 copies.
{ ": level0 ( n -- n ) 3 * 1 + 1009 mod ;" }
18 <iota> [ [ 1 + ] keep dup ": level%d ( n -- n ) level%d level%d ;" sprintf ] map append
define-words

: level-model ( -- n ) 1 18 2^ [ 3 * 1 + 1009 mod ] times ;
{ t t } [ "1 level18" with-code-size [ level-model = ] [ 100,000 < ] bi* ] unit-test

! Ten values that are each a fixnum or a float would be 1,024 contexts.
{
    ": either ( n bit -- x ) bit? [ 1 ] [ 1.0 ] if ; inline"
    ":: ten-values ( n -- sum )
        n 0 either n 1 either n 2 either n 3 either n 4 either
        n 5 either n 6 either n 7 either n 8 either n 9 either + + + + + + + + + ;"
} define-words

{ 10240.0 t } [ "1024 <iota> [ ten-values ] map-sum" with-code-size 60,000 < ] unit-test

! Closures share their quotation's code.
{ ": adder ( n -- quot ) '[ _ + ] ;" } define-words

{ 499500 t } [
    "1000 <iota> [ adder ] map 0 [ call( x -- y ) ] reduce" with-code-size 20,000 <
] unit-test

! A closure or a list that a loop builds up does not grow the loop's code.
{ 500 t } [ "[ 0 ] 500 [ [ 1 + ] compose ] times call( -- n )" with-code-size 200,000 < ] unit-test
{ 499 t } [ "f 500 [ swap 2array ] each-integer first" with-code-size 20,000 < ] unit-test

! Quotations that are built and called once leave no code behind.
{ 499500 t } [
    "0 1000 [ \\ + 2array >quotation call( x -- y ) ] each-integer" with-code-size 10,000 <
] unit-test

! They mean the same before and after they are compiled.
{ { { 1 + 2 3 } } } [
    [ 1 \ + 2 3 swap swap ] >array >quotation 40 swap '[ { } _ with-datastack ] replicate members
] unit-test
[ { } { drop } >quotation with-datastack ] must-fail
{ } [ { } >quotation call( -- ) ] unit-test

! A call at their end is a tail call: 600,000 frames would not fit on the call stack.
: next-step ( n -- n quot ) dup 0 > [ 1 - { next-step call } ] [ { } ] if >quotation ;
{ 0 } [ 600,000 { next-step call } >quotation call( n -- n ) ] unit-test
