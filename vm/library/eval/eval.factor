USING: combinators continuations effects.parser io io.streams.string kernel parser sequences
strings vocabs ;
IN: eval

: parse-string ( str -- quot ) >string f parse-named ;

: (eval) ( str effect -- ) [ parse-string ] dip call-effect ; inline

: eval ( str effect -- ) (eval) ; inline

SYNTAX: eval( ")" parse-effect suffix! \ eval suffix! ;

: eval-with-stack ( str -- )
    { } swap parse-string with-datastack
    "datastack." "prettyprint" library-word execute( stack -- ) ;

: eval>string ( str -- output )
    [
        [ eval-with-stack ] [ nip "print-error" "debugger" library-word execute( error -- ) ]
        recover
    ] with-string-writer ;
