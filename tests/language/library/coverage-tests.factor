! Each word of vocabularies.tsv exists in its vocabulary, and has the listed numbers of inputs and
! outputs.
USING: accessors arrays classes combinators continuations effects eval io.encodings.utf8
io.files io.pathnames kernel literals lexer macros math namespaces sequences splitting tools.test
vocabs words ;
IN: library.coverage-tests

TUPLE: row vocab name kind effect ;

<< : beside-this-file ( name -- path ) lexer get path>> parent-directory prepend-path ; >>

: rows ( -- rows )
    $[ "vocabularies.tsv" beside-this-file ] utf8 file-lines [ "#" head? ] reject rest
    [ "\t" split first4 row boa ] map ;

: listed-word ( row -- word/f ) [ name>> ] [ vocab>> dup require ] bi lookup-word ;

: right-kind? ( word row -- ? )
    kind>> {
        { "syntax" [ [ parsing-word? ] [ delimiter? ] [ name>> { "_" "@" } member? ] tri or or ] }
        { "error" [ class? ] }
        { "class" [ class? ] }
        [ drop deferred? not ]
    } case ;

: listed-effect ( row -- effect )
    [ vocab>> "USE: " prepend ] [ effect>> ] bi " " glue eval( -- effect ) ;

: same-arity? ( effect1 effect2 -- ? ) [ [ in>> length ] [ out>> length ] bi 2array ] same? ;

! A macro has one effect when it is compiled and another when it is run.
: right-effect? ( word row -- ? )
    2dup [ macro? not ] [ kind>> { "word" "inline" "generic" "error" } member? ] bi* and [
        [ stack-effect ] [ listed-effect ] bi* over [ same-arity? ] [ 2drop f ] if
    ] [ 2drop t ] if ;

:: fault ( row -- reason/f )
    row listed-word :> word
    {
        { [ word not ] [ "missing" ] }
        { [ word row right-kind? not ] [ "of another kind" ] }
        { [ word row right-effect? not ] [ "with another stack effect" ] }
        [ f ]
    } cond ;

! The profiler's vocabularies are not part of the VM-only build, and have tests of their own.
: faults ( -- seq )
    rows [ vocab>> "tools.profiler" head? ] reject
    [ [ vocab>> ] [ name>> ] [ fault ] tri 3array ] map [ third ] filter ;

{ t } [ rows length 2000 > ] unit-test
{ { } } [ faults ] unit-test
