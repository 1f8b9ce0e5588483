USING: accessors alien arrays assocs byte-arrays byte-vectors classes combinators continuations
effects hash-sets hashtables kernel kernel.private make math math.order math.parser namespaces
prettyprint.config prettyprint.custom prettyprint.sections primitives quotations sbufs sequences
sets strings vectors words ;
IN: prettyprint.backend

: word-name* ( word -- string )
    dup (word-kind) "method" = [
        (method-owner) [ name>> ] bi@ "=>" glue
    ] [
        [ name>> "( no name )" or ] [ vocabulary>> qualified-names? get and ] bi
        [ swap ":" glue ] when*
    ] if ;

! A string stands for a syntax word that may not be loaded.
: pprint-word ( word -- ) dup string? [ word-name* ] unless text ;

: pprint-prefix ( word quot -- ) <block swap pprint-word call block> ; inline

: pprint-class ( class -- )
    dup word? [ pprint-word ] [ pprint* ] if ;

<PRIVATE

: height ( word -- n )
    3 (word-slot) [ [ out>> length ] [ in>> length ] bi - ] [ 0 ] if* ;

PRIVATE>

M: word pprint*
    {
        { [ dup "parsing" (word-flag?) ] [ "POSTPONE:" [ pprint-word ] pprint-prefix ] }
        {
            [ dup (word-kind) "method" = ]
            [ (method-owner) "M\\" [ [ pprint-word ] bi@ ] pprint-prefix ]
        }
        [ [ pprint-word ] [ height 0 < [ end-group ] when ] bi ]
    } cond ;

M: f pprint* drop "f" text ;

M: local pprint* name>> text ;

M: effect pprint* effect>string text ;

: unparse-real ( x -- string )
    number-base get {
        { 16 [ "0x" ] }
        { 8 [ "0o" ] }
        { 2 [ "0b" ] }
        [ drop f ]
    } case [
        [ number-base get >base dup first CHAR: - = [ rest "-" ] [ "" ] if swap ] dip
        swap 3append
    ] [ number>string ] if* ;

M: real pprint* unparse-real text ;

M: float pprint*
    {
        { [ dup 0/0. fp-bitwise= ] [ drop "0/0." text ] }
        { [ dup double>bits 0xfff8000000000000 = ] [ drop "-0/0." text ] }
        { [ dup fp-nan? ] [ "NAN:" [ fp-nan-payload >hex text ] pprint-prefix ] }
        { [ dup fp-infinity? ] [ number>string text ] }
        [ call-next-method ]
    } cond ;

<PRIVATE

CONSTANT: escapes {
    { 7 "\\a" } { 8 "\\b" } { 27 "\\e" } { 12 "\\f" } { 10 "\\n" } { 13 "\\r" } { 9 "\\t" }
    { 11 "\\v" } { 0 "\\0" } { 92 "\\\\" } { 34 "\\\"" }
}

: needs-escape? ( ch -- ? ) dup 32 < [ drop t ] [ "\\\"" member? ] if ; inline

PRIVATE>

: unparse-ch ( ch -- )
    dup needs-escape? [
        dup escapes at [ nip ] [ >hex 2 CHAR: 0 pad-head "\\x" prepend ] if* %
    ] [ , ] if ;

: do-string-limit ( str -- trimmed )
    string-limit? get margin get 3 > and [
        dup length margin get > [ margin get 3 - head "..." append ] when
    ] when ;

: unparse-string ( str prefix suffix -- str )
    [ [ % do-string-limit [ unparse-ch ] each ] dip % ] "" make ;

: pprint-string ( obj str prefix suffix -- ) unparse-string text drop ;

M: string pprint* "\"" dup unparse-string text ;

M: sbuf pprint* "SBUF\" " "\"" unparse-string text ;

: do-length-limit ( seq -- trimmed n/f )
    length-limit get [
        over length over > [ 1 - 0 max [ head-slice ] 2keep [ length ] dip - ] [ drop f ] if
    ] [ f ] if* ;

: pprint-elements ( seq -- )
    do-length-limit [ [ pprint* ] each ] dip
    [ number>string "~" " more~" surround text ] when* ;

M: object pprint-object
    [
        <flow
        dup pprint-delims [
            pprint-word
            dup pprint-narrow? <inset >pprint-sequence pprint-elements block>
        ] dip pprint-word
        block>
    ] check-recursion ;

: pprint-slot-value ( name value -- )
    <flow "{" text [ text ] [ f <inset pprint* block> ] bi* "}" text block> ;

:: pprint-slots ( opening class slots -- )
    <flow opening pprint-word class pprint-word
    t <inset slots [ pprint-slot-value ] assoc-each block>
    "}" text block> ;

:: pprint-positional ( opening class values -- )
    <flow opening pprint-word class pprint-word
    t <inset values [ "f" text pprint-elements ] unless-empty block>
    "}" text block> ;

<PRIVATE

: slot-values ( tuple -- values ) dup (tuple-size) <iota> [ (tuple-slot) ] with map ;

:: changed-slots ( tuple -- alist )
    tuple class-of (class-slots) tuple slot-values zip
    [ [ third ] dip = ] assoc-reject [ [ first ] dip ] assoc-map ;

PRIVATE>

: pprint-tuple ( tuple -- )
    [
        [ "T{" ] dip [ class-of ] keep
        boa-tuples? get [ slot-values pprint-positional ] [ changed-slots pprint-slots ] if
    ] check-recursion ;

M: tuple pprint* pprint-tuple ;
M: object pprint* class-of name>> "~" dup surround text ;

M: array pprint* pprint-object ;
M: vector pprint* pprint-object ;
M: byte-array pprint* pprint-object ;
M: byte-vector pprint* pprint-object ;
M: hashtable pprint* pprint-object ;
M: hash-set pprint* pprint-object ;
M: quotation pprint* pprint-object ;
M: complex pprint* pprint-object ;
M: curried pprint* dup quot>> callable? [ pprint-object ] [ pprint-tuple ] if ;

M: composed pprint*
    dup [ first>> callable? ] [ second>> callable? ] bi and [ pprint-object ] [ pprint-tuple ] if ;

M: array pprint-delims drop \ { \ } ;
M: vector pprint-delims drop \ V{ \ } ;
M: byte-array pprint-delims drop \ B{ \ } ;
M: byte-vector pprint-delims drop "BV{" \ } ;
M: hashtable pprint-delims drop "H{" \ } ;
M: hash-set pprint-delims drop "HS{" \ } ;
M: complex pprint-delims drop "C{" \ } ;
M: wrapper pprint-delims drop \ W{ \ } ;
M: quotation pprint-delims drop \ [ \ ] ;
M: curried pprint-delims drop \ [ \ ] ;
M: composed pprint-delims drop \ [ \ ] ;

M: hashtable >pprint-sequence >alist ;
M: hash-set >pprint-sequence members ;
M: complex >pprint-sequence >rect 2array ;
M: wrapper >pprint-sequence wrapped>> 1array ;

M: array pprint-narrow? drop t ;
M: vector pprint-narrow? drop t ;
M: hashtable pprint-narrow? drop t ;
M: hash-set pprint-narrow? drop t ;

M: wrapper pprint*
    {
        { [ dup wrapped>> word? not ] [ pprint-object ] }
        { [ dup wrapped>> (word-kind) "method" = ] [ wrapped>> pprint* ] }
        [ "\\" [ wrapped>> pprint-word ] pprint-prefix ]
    } cond ;

M: alien pprint*
    dup base>> [ drop "( displaced alien )" text ] [
        "ALIEN:" [ alien-address >hex text ] pprint-prefix
    ] if ;

: pprint-general ( obj -- ) [ pprint* ] with-pprint ;
