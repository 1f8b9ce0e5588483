USING: accessors arrays combinators kernel lexer math namespaces parser prettyprint.custom sequences
vectors ;
IN: lists

MIXIN: list

GENERIC: car ( cons -- car )
GENERIC: cdr ( cons -- cdr )
GENERIC: nil? ( object -- ? )
GENERIC: >list ( object -- list )

SINGLETON: +nil+
TUPLE: cons-state { car read-only } { cdr read-only } ;

INSTANCE: +nil+ list
INSTANCE: cons-state list

M: cons-state car car>> ; inline
M: cons-state cdr cdr>> ; inline
M: object nil? drop f ; inline
M: +nil+ nil? drop t ; inline

: nil ( -- symbol ) +nil+ ; inline
: cons ( car cdr -- cons-state ) cons-state boa ; inline
: swons ( cdr car -- cons ) swap cons ; inline
: uncons ( cons -- car cdr ) [ car ] [ cdr ] bi ; inline
: unswons ( cons -- cdr car ) uncons swap ; inline
: atom? ( obj -- ? ) list? not ; inline
: 1list ( obj -- cons ) nil cons ; inline
: 2list ( a b -- cons ) 1list cons ; inline
: 3list ( a b c -- cons ) 2list cons ; inline
: cadr ( list -- elt ) cdr car ; inline
: 2car ( list -- car cadr ) [ car ] [ cadr ] bi ; inline
: 3car ( list -- car cadr caddr ) [ car ] [ cdr 2car ] bi ; inline
: lnth ( n list -- elt ) swap [ cdr ] times car ; inline

:: leach ( ... list quot: ( ... elt -- ... ) -- ... )
    list nil? [ list car quot call list cdr quot leach ] unless ; inline recursive

: foldl ( ... list identity quot: ( ... prev elt -- ... next ) -- ... result ) swapd leach ; inline
: lreverse ( list -- newlist ) nil [ swons ] foldl ;

: foldr ( ... list identity quot: ( ... prev elt -- ... next ) -- ... result )
    [ lreverse ] 2dip foldl ; inline

: llength ( list -- n ) 0 [ drop 1 + ] foldl ;
: lappend ( list1 list2 -- newlist ) [ swons ] foldr ;

: lmap>array ( ... list quot: ( ... elt -- ... newelt ) -- ... array )
    collector [ leach ] dip >array ; inline

: list>array ( list -- array ) [ ] lmap>array ;
: sequence>list ( sequence -- list ) <reversed> nil [ swons ] reduce ;
: lmap ( ... list quot: ( ... elt -- ... newelt ) -- ... result ) lmap>array sequence>list ; inline
: deeplist>array ( list -- array ) [ dup list? [ deeplist>array ] when ] lmap>array ;
: lcut ( list index -- before after ) [ unswons ] replicate sequence>list swap ;

M: list >list ;
M: sequence >list sequence>list ;

! A loop, so that long lists do not fill the call stack.
M: cons-state equal?
    [ 2dup [ cons-state? ] both? [ 2dup [ car>> ] same? ] [ f ] if ] [ [ cdr>> ] bi@ ] while
    dup cons-state? [ 2drop f ] [ = ] if ;

<PRIVATE

! Reads the next token if it is the given one.
:: accept-token ( token -- ? )
    lexer get :> reader
    reader clone :> mark
    scan-token token = dup [
        reader mark line>> >>line mark line-text>> >>line-text
        mark line-length>> >>line-length mark column>> >>column drop
    ] unless ;

: parse-last-cdr ( -- obj ) scan-object "}" accept-token [ "}" scan-token unexpected ] unless ;

:: parse-list ( -- list )
    0 <vector> :> items
    [
        {
            { [ "}" accept-token ] [ nil f ] }
            { [ "." accept-token ] [ parse-last-cdr f ] }
            [ scan-object items push f t ]
        } cond
    ] [ drop ] while
    items <reversed> swap [ swons ] reduce ;

PRIVATE>

! L{ 1 2 . 3 } ends in 3 instead of nil.
SYNTAX: L{ parse-list suffix! ;

<PRIVATE

SYMBOL: .

: printed-items ( list -- seq )
    [ dup cons-state? ] [ unswons ] produce swap dup +nil+? [ drop ] [ . swap 2array append ] if ;

PRIVATE>

M: cons-state pprint* pprint-object ;
M: cons-state pprint-delims drop \ L{ \ } ;
M: cons-state >pprint-sequence printed-items ;
M: +nil+ pprint* pprint-object ;
M: +nil+ pprint-delims drop \ L{ \ } ;
M: +nil+ >pprint-sequence drop { } ;
