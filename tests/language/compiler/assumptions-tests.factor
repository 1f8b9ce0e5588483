! What compiled code folded, inlined or dispatched on must give way when it changes.
USING: accessors arrays assocs continuations eval kernel math namespaces sequences tools.counters
tools.test ;
IN: compiler.assumptions-tests

: redefine ( source -- )
    "USING: kernel math namespaces ; IN: compiler.assumptions-tests " prepend eval( -- ) ;

SYMBOL: foldings
: cube ( x -- y ) foldings [ 0 or 1 + ] change-global dup sq * ; foldable
: cubes ( -- sum ) 0 100 [ 3 cube + ] times ;

{ 2700 1 } [ cubes foldings get-global ] unit-test
{ 400 } [ ": cube ( x -- y ) 1 + ; foldable" redefine cubes ] unit-test

! A folded word that throws does so when the program gets there.
: inverse ( x -- y ) 1 swap / ; foldable
: maybe-inverse ( ? -- y ) [ 0 inverse ] [ 2 inverse ] if ;
{ 1/2 } [ f maybe-inverse ] unit-test
[ t maybe-inverse ] must-fail

! The loop is running, with its float in a register, when the word inlined in it changes.
: step ( x -- y ) 1.0 + ;
: steps ( -- x )
    0.0 10 [ 5 = [ ": step ( x -- y ) 100 + ;" redefine ] when step ] each-integer ;
{ 505.0 } [ steps ] unit-test

GENERIC: weight ( object -- n )
M: object weight drop 1 ;
: weights ( -- seq ) { 1 1.0 "" { } B{ } V{ } H{ } f t 1/2 } [ weight ] map ;

{ { 1 1 1 1 1 1 1 1 1 1 } } [ weights ] unit-test
{ { 2 2 1 1 1 1 1 1 1 2 } } [ "M: real weight drop 2 ;" redefine weights ] unit-test

MIXIN: chosen
: chosen-ones ( -- seq ) { 1 1.0 "" { } B{ } V{ } H{ } f t 1/2 } [ chosen? ] filter ;

{ { } } [ chosen-ones ] unit-test
{ { 1/2 } } [ "INSTANCE: ratio chosen" redefine chosen-ones ] unit-test

! A load from a declared slot has no guard, so no store may get round the declaration.
TUPLE: counter { count fixnum } { share float } ;
[ counter new "one" >>count ] must-fail
[ "one" 0.0 counter boa ] must-fail
{ 3.0 } [ counter new 2 >>share share>> 1.0 + ] unit-test

! Defining a new word abandons no code.
{ 0 } [ [ ": brand-new ( -- ) ;" redefine ] counters-during "invalidations" of ] unit-test

! A closure holds only what can be called, whether or not the compiler sees what it is given.
[ 1 \ + curry ] must-fail
[ [ ] f compose ] must-fail
{ { t t t f f } } [
    [ ] 1 [ ] curry [ ] [ ] compose 3array { f "call" } append
    [ '[ 1 _ curry drop t ] [ drop f ] recover ] map
] unit-test
