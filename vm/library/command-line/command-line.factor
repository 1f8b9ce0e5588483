IN: command-line

SYMBOLS: command-line script ;

: (command-line) ( -- args ) (arguments) "cofactor" prefix ;

: show-leftovers ( stack -- )
    dup (length) 0 eq? [ drop ] [
        "datastack." "prettyprint" library-word execute( stack -- )
    ] if ;

: run-script ( path -- )
    [ read-whole-file ] keep t parse-source (program-read)
    [ { } swap with-datastack show-leftovers ] dip
    [ execute( -- ) ] when* ;

<PRIVATE

: open-standard-streams ( -- )
    0 "standard input" <descriptor-reader> utf8 f decoder boa input-stream set-global
    1 "standard output" <descriptor-writer> 1 terminal? >>flush-lines?
    dup standard-output set-global utf8 encoder boa output-stream set-global
    2 "standard error" <descriptor-writer> t >>flush-lines?
    dup standard-error set-global utf8 encoder boa error-stream set-global ;

: plain-script? ( args -- ? )
    dup (length) 0 eq? [ drop f ] [
        0 swap (array-nth) dup (length) 0 eq? [ drop f ] [
            [ 0 swap (string-nth) CHAR: - eq? ] [ "test" (bytes-compare) 0 eq? ] bi or not
        ] if
    ] if ;

:: run-plain-script ( args -- )
    args (length) 1 - :> n
    n f (new-array) :> others
    args 1 others 0 n (copy)
    others command-line set-global
    0 args (array-nth) dup script set-global run-script ;

: run-command-line ( args -- )
    dup plain-script? [ run-plain-script ] [
        "run-with-options" "command-line.startup" library-word execute( args -- )
    ] if ;

! The callstack is taken first: loading the debugger could replace it.
: exit-with-error ( error -- * )
    (error-callstack)
    "report-fatal-error" "debugger" library-word execute( error callstack -- )
    1 (exit) ;

PRIVATE>

: (main) ( -- * )
    linux \ os set-global
    T{ continuation } error-continuation set-global
    x86.64 \ cpu set-global
    open-standard-streams
    [ (arguments) run-command-line 0 exit ] [ exit-with-error ] recover ;
