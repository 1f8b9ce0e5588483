! What every random program starts with. data_forms.py models these words.
USING: accessors arrays assocs byte-arrays classes combinators combinators.short-circuit
continuations hashtables io kernel locals make math math.bitwise math.functions math.order
math.parser memory namespaces ranges sequences sorting vectors words ;
IN: random-program

ERROR: raised value ;

SYMBOL: dynamic

TUPLE: box a b ;
TUPLE: crate < box ;
TUPLE: typed-box { a float } { b integer } ;

GENERIC: weigh ( box -- x )
M: box weigh [ a>> ] [ b>> ] bi + ; inline
M: crate weigh call-next-method 2 * ;
M: typed-box weigh [ a>> ] [ b>> ] bi - ; inline

PREDICATE: multiple-of-three < integer 3 mod zero? ;

GENERIC: classify ( x -- n )
M: fixnum classify drop 1 ; inline
M: integer classify drop 2 ;
M: float classify drop 3 ; inline
M: object classify drop 4 ;

GENERIC#: combine 1 ( x y -- z )
M: multiple-of-three combine * ;
M: integer combine - ; inline
M: real combine + ;

: opaque ( x -- x ) ;

: apply ( x quot -- y ) call( x -- y ) ;

: show ( x -- )
    {
        { [ dup fp-nan? ] [ drop "nan" ] }
        { [ dup float? ] [ double>bits number>string "float " prepend ] }
        { [ dup ratio? ] [ >fraction [ number>string ] bi@ " " glue "ratio " prepend ] }
        [ [ class-of name>> ] [ number>string ] bi " " glue ]
    } cond print ;

: try ( quot -- )
    [ 0 dynamic [ call( -- x ) ] with-variable show ] [ nip class-of name>> print ] recover flush ;
