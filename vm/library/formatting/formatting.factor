USING: accessors assocs combinators io kernel make math math.order math.parser math.private
primitives sequences strings vocabs ;
IN: formatting

ERROR: unknown-format-directive value ;

ERROR: wrong-argument-count format expected got ;

<PRIVATE

! parts holds the directive for the elements of a sequence, or the two for an assoc.
TUPLE: directive type sign left? fill width digits parts ;

TUPLE: cursor text position ;

: peek-char ( cursor -- ch/f ) [ position>> ] [ text>> ] bi ?nth ;

: next-char ( cursor -- ch )
    dup peek-char [ dup text>> unknown-format-directive ] unless*
    swap [ 1 + ] change-position drop ;

:: skip? ( cursor string -- ? )
    cursor text>> cursor position>> tail-slice string head?
    dup [ cursor [ string length + ] change-position drop ] when ;

:: read-count ( cursor -- n )
    0 [ cursor peek-char 0 or CHAR: 0 CHAR: 9 between? ]
    [ 10 * cursor next-char CHAR: 0 - + ] while ;

:: read-flags ( directive cursor -- directive )
    directive [ cursor peek-char "+ -0'" member? ] [
        cursor next-char {
            { CHAR: - [ t >>left? ] }
            { CHAR: 0 [ CHAR: 0 >>fill ] }
            { CHAR: ' [ cursor next-char >>fill ] }
            [ >>sign ]
        } case
    ] while ;

DEFER: read-directive

: expect-text ( cursor string -- ) dupd skip? [ drop ] [ text>> unknown-format-directive ] if ;

:: read-parts ( cursor -- parts )
    [
        cursor "%" expect-text cursor read-directive ,
        cursor ", %]" skip? [
            cursor ": %" expect-text cursor read-directive , cursor " %]" expect-text
        ] unless
    ] { } make ;

:: read-directive ( cursor -- directive )
    directive new cursor read-flags cursor read-count >>width
    cursor "." skip? [ cursor read-count >>digits ] when
    cursor next-char :> type
    type "cCsSudobxXeEf[" member? [ type 1string unknown-format-directive ] unless
    type CHAR: [ = [ cursor read-parts >>parts ] when
    type >>type ;

:: read-plain ( cursor -- string )
    cursor position>> :> from
    CHAR: % from cursor text>> index-from cursor text>> length or dup cursor position<<
    from swap cursor text>> subseq ;

: read-piece ( cursor -- string/directive )
    {
        { [ dup peek-char CHAR: % = not ] [ read-plain ] }
        { [ dup "%%" skip? ] [ drop "%" ] }
        [ dup next-char drop read-directive ]
    } cond ;

: parse-format ( string -- pieces ) 0 cursor boa '[ _ dup peek-char ] [ read-piece ] produce nip ;

PART: numbers

: library-text ( obj name vocab -- string ) library-word execute( obj -- string ) ;

: upper ( string -- string' ) ">upper" "unicode" library-text ;

: presented ( obj -- string )
    {
        { [ dup string? ] [ ] }
        { [ dup real? ] [ number>string ] }
        [ "present" "present" library-text ]
    } cond ;

DEFER: format-value

:: format-collection ( collection parts -- string )
    parts length 1 =
    [ collection [ parts first format-value ] { } map-as ]
    [ collection [ [ parts first format-value ] [ parts second format-value ] bi* ":" glue ] { }
        assoc>map ]
    if ", " join "{ " " }" surround ;

:: value-text ( value directive -- string )
    directive digits>> :> digits
    value directive type>> {
        { CHAR: d [ >integer number>string ] }
        { CHAR: s [ presented digits [ index-or-length head ] when* ] }
        { CHAR: f [ digits 6 or format-decimal ] }
        { CHAR: S [ presented upper digits [ index-or-length head ] when* ] }
        { CHAR: c [ 1string ] }
        { CHAR: C [ 1string upper ] }
        { CHAR: u [ "unparse" "prettyprint" library-text ] }
        { CHAR: o [ >integer >oct ] }
        { CHAR: b [ >integer >bin ] }
        { CHAR: x [ >integer >hex ] }
        { CHAR: X [ >integer >hex ascii-upper ] }
        { CHAR: e [ digits 6 or format-scientific ] }
        { CHAR: E [ digits 6 or format-scientific ascii-upper ] }
        { CHAR: [ [ directive parts>> format-collection ] }
    } case ;

: numeric? ( directive -- ? ) type>> "dobxXeEf" member? ;

! Zeros go between the sign and the digits.
:: padded ( text directive -- string )
    directive width>> directive fill>> CHAR: \s or :> ( width fill )
    {
        { [ text length width >= ] [ text ] }
        { [ directive left?>> ] [ text width fill pad-tail ] }
        {
            [ fill CHAR: 0 = directive numeric? and text ?first "+- " member? and ]
            [ text rest width 1 - fill pad-head text first prefix ]
        }
        [ text width fill pad-head ]
    } cond ;

:: format-value ( value directive -- string )
    value directive value-text
    directive numeric? directive sign>> and [ over "-" head? [ drop ] [ prefix ] if ] when*
    directive padded ;

:: format-values ( values pieces -- string )
    0 pieces [ dup string? [ [ [ 1 + ] [ values nth ] bi ] dip format-value ] unless ] map
    nip "" concat-as ;

: argument-count ( pieces -- n ) [ directive? ] count ;

PRIVATE>

MACRO: sprintf ( format-string -- quot )
    parse-format [ argument-count ] keep '[ _ (narray) _ format-values ] ;

MACRO: printf ( format-string -- quot ) '[ _ sprintf write ] ;

:: vsprintf ( seq format-string -- result )
    format-string parse-format :> pieces
    seq length pieces argument-count <
    [ format-string pieces argument-count seq length wrong-argument-count ] when
    seq pieces format-values ;

: vprintf ( seq format-string -- ) vsprintf write ;

MACRO: strftime ( format-string -- quot )
    "format-timestamp" "calendar.format" library-word
    '[ _ _ execute( timestamp format -- string ) ] ;
