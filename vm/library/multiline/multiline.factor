USING: accessors combinators kernel lexer make math math.order namespaces parser primitives
sequences strings ;
IN: multiline

<PRIVATE

: rest-of-line ( lexer -- string )
    [ line-text>> ] [ column>> ] bi over length min tail ;

:: text-until% ( end lexer -- )
    lexer still-parsing? [ end unexpected-eof ] unless
    lexer rest-of-line :> line
    line end subseq-index [| i |
        line i head %
        lexer [ i + end length + ] change-column drop
    ] [ line % CHAR: \n , lexer next-line end lexer text-until% ] if* ;

: trim-blanks ( line -- line' ) [ " \t" member? ] trim-tail ;

:: lines-until ( end lexer -- lines )
    [ lexer next-line lexer line-text>> [ end unexpected-eof ] unless* dup trim-blanks end = not ]
    [ ] produce nip
    lexer next-line ;

ERROR: text-found-before-eol string ;

: expect-line-end ( lexer -- )
    rest-of-line [ " \t" member? ] trim [ text-found-before-eol ] unless-empty ;

PRIVATE>

! One character of white space after the opening token is not part of the text.
: parse-multiline-string ( end-text -- str )
    lexer get [ 1 + ] change-column [ text-until% ] "" make ;

: parse-here ( -- str ) ";" lexer get dup expect-line-end lines-until "\n" join ;

SYNTAX: STRING: scan-new-word parse-here (define-constant) ;

SYNTAX: HEREDOC:
    lexer get [ rest-of-line [ " \t" member? ] trim ] keep lines-until
    [ "\n" append ] map "" concat-as suffix! ;

SYNTAX: /* "*/" parse-multiline-string drop ;
SYNTAX: (( "))" parse-multiline-string drop ;
SYNTAX: [[ "]]" parse-multiline-string suffix! ;
SYNTAX: [=[ "]=]" parse-multiline-string suffix! ;
SYNTAX: [==[ "]==]" parse-multiline-string suffix! ;
SYNTAX: [===[ "]===]" parse-multiline-string suffix! ;
SYNTAX: ![[ "]]" parse-multiline-string drop ;
SYNTAX: ![=[ "]=]" parse-multiline-string drop ;
SYNTAX: ![==[ "]==]" parse-multiline-string drop ;
