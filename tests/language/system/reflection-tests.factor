USING: accessors arrays compiler.units continuations debugger effects.parser eval io io.directories
io.encodings.utf8 io.files io.streams.string kernel lexer math multiline namespaces parser
prettyprint prettyprint.backend prettyprint.config prettyprint.custom
prettyprint.sections see sequences tools.test
tools.time vocabs vocabs.loader vocabs.parser words ;
IN: reflection.tests

<<
SYNTAX: TWICE: (:) [ dup append ] dip define-declared ;
SYNTAX: HERE current-vocab vocab-name suffix! ;
SYNTAX: KNOWN? scan-token search >boolean suffix! ;
>>
TWICE: add-two ( x -- y ) 1 + ;
{ 5 "reflection.tests" t f } [ 3 add-two HERE KNOWN? dup KNOWN? no-such-word ] unit-test
{ "a" "b" f } [ { "a ! no" " b" } <lexer> [ parse-token ] [ parse-token ]
    [ parse-token ] tri ] unit-test
{ "a]]b" } [ [=[ a]]b]=] ] unit-test
[ "USE: multiline /* open" eval( -- ) ] [ error>> unexpected? ] must-fail-with
[ "nothing-at-all" eval( -- ) ] [ error>> no-word-error? ] must-fail-with
{ "hi\n" } [ "USE: io \"hi\" print" eval>string ] unit-test
{ "Division by zero\n" } [ "USE: math 1 0 /" eval>string ] unit-test
{ "oops\n" } [ [ [ "oops" throw ] try ] with-string-writer ] unit-test

{ 1 2 f } [
    [
        "." add-vocab-root "loaded/here" make-directories
        "IN: loaded.here : n ( -- n ) 1 ;" "loaded/here/here.factor" utf8 set-file-contents
        "USE: loaded.here n" eval( -- n )
        "IN: loaded.here : n ( -- n ) 2 ;" "loaded/here/here.factor" utf8 set-file-contents
        "loaded.here" reload "USE: loaded.here n" eval( -- n )
        [ "loaded.here" forget-vocab ] with-compilation-unit "loaded.here" lookup-vocab
    ] with-test-directory
] unit-test
[ "no.such.vocabulary" require ] [ no-vocab? ] must-fail-with

TUPLE: celsius degrees ;
M: celsius pprint* "CELSIUS:" [ degrees>> pprint* ] pprint-prefix ;
{ "{ CELSIUS: 3 }" } [ 3 celsius boa 1array unparse ] unit-test
{ "[ 1 + ]" "( a -- b )" "W{ 1 }" }
[ 1 '[ _ + ] unparse ( a -- b ) unparse 1 <wrapper> unparse ] unit-test
{ 1 } [ [ 100 <iota> >array short. ] with-string-writer [ CHAR: \n = ] count ] unit-test

: shown ( x -- y ) 2 * ; inline
{ "IN: reflection.tests\n: shown ( x -- y ) 2 * ; inline\n" }
[ [ \ shown see ] with-string-writer ] unit-test
{ 1 t } [ [ 1 ] benchmark 0 >= ] unit-test

: raiser ( -- ) "raised" throw ;
{ t } [
    [ raiser ] ignore-errors \ raiser error-continuation get call>> callstack>array member?
] unit-test

{ "a" } [ "USE: multiline IN: reflection.text STRING: s \na\n; \ns" eval( -- text ) ] unit-test
[ f 3000 [ 1array ] times [ unparse ] without-limits ] [ nested-too-deeply-to-print? ] must-fail-with
