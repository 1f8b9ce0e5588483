! Continuations as libraries use them.
USING: accessors combinators continuations kernel math sequences threads tools.test ;
IN: control.tests

! call( -- ) may look under its inputs.
: run ( quot -- ) call( -- ) ;
: peek ( x seq -- x ) '[ dup _ push ] run ;
{ 7 V{ 7 } } [ 7 V{ } clone [ peek ] keep ] unit-test
[ 1 [ 1 + ] run ] [ wrong-values? ] must-fail-with
[ 1 [ drop ] run ] [ wrong-values? ] must-fail-with
[ [ drop ] run ] must-fail

TUPLE: generator resume caller ;

: next ( value generator -- result ) [ >>caller resume>> call( -- ) f over ] callcc1 2nip ;

:: give ( result generator -- value )
    [ '[ _ continue-with ] generator resume<< result generator caller>> continue-with ] callcc1 ;

:: <summer> ( -- generator )
    generator new :> self
    self [ [ dup self give + t ] loop ] >>resume ;

{ { 1 3 6 10 } } [ { 1 2 3 4 } <summer> '[ _ next ] map ] unit-test

[ "not code" "name" spawn ] must-fail
