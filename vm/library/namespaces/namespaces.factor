! Dynamic variables. The name stack is a chain of scopes in cell 0, so that an error or a
! continuation restores it with one store. A word's global value is in the word itself.
IN: namespaces

<PRIVATE

! Holds one binding in key and value until it needs a table for more.
TUPLE: scope key value table parent ;

SYMBOL: no-key

TUPLE: global-table ;
INSTANCE: global-table assoc

! The global values of variables that are not words.
: other-globals ( -- assoc ) 4 (cell) [ 0 <hashtable> dup 4 (set-cell) ] unless* ;

PRIVATE>

: get-global ( variable -- value ) dup word? [ 5 (word-slot) ] [ other-globals at ] if ; inline

: set-global ( value variable -- )
    dup word? [ 5 (set-word-slot) ] [ other-globals set-at ] if ; inline

:: change-global ( variable quot -- ) variable get-global quot call variable set-global ; inline
: global ( -- g ) T{ global-table } ;

M: global-table at* drop get-global dup >boolean ;
M: global-table set-at drop set-global ;
M: global-table delete-at drop f swap set-global ;
M: global-table assoc-size >alist length ;

M: global-table >alist
    drop (vocab-names) [ (vocab-words) ] map concat [ get-global ] zip-with
    other-globals >alist append sift-values ;

<PRIVATE

:: lookup-variable ( variable scope -- value )
    scope [
        scope table>> :> table
        table [ variable table at* ] [ scope value>> scope key>> variable = ] if
        [ drop variable scope parent>> lookup-variable ] unless
    ] [ variable get-global ] if ; inline recursive

: find-variable ( variable -- value ) 0 (cell) lookup-variable ;

:: scope>assoc ( scope -- assoc )
    scope table>> [
        scope key>> no-key eq? [ 0 <hashtable> ] [ scope value>> scope key>> associate ] if
        dup scope table<<
        no-key scope key<<
    ] unless* ;

:: with-new-scope ( key value table quot -- )
    0 (cell) :> outer
    key value table outer scope (boa) 0 (set-cell)
    quot call
    outer 0 (set-cell) ; inline

PRIVATE>

:: get ( variable -- value )
    0 (cell) :> top
    top [ top key>> variable eq? [ top value>> ] [ variable find-variable ] if ]
    [ variable get-global ] if ; inline

:: set ( value variable -- )
    0 (cell) :> top
    {
        { [ top not ] [ value variable set-global ] }
        { [ top table>> ] [ value variable top table>> set-at ] }
        { [ top key>> dup variable eq? swap no-key eq? or ] [ variable top key<< value top value<< ]
        }
        [ value variable top scope>assoc set-at ]
    } cond ;

: namespace ( -- namespace ) 0 (cell) [ scope>assoc ] [ global ] if* ; inline
:: with-variable ( value key quot -- ) key value f quot with-new-scope ; inline
:: with-variables ( ns quot -- ) no-key f ns quot with-new-scope ; inline
:: with-scope ( quot -- ) no-key f f quot with-new-scope ; inline
: with-global ( quot -- ) global swap with-variables ; inline
: with-variable-on ( variable quot -- ) t -rot with-variable ; inline
: with-variable-off ( variable quot -- ) f -rot with-variable ; inline

! The assocs of the name stack, outermost first.
: get-namestack ( -- namestack )
    0 (cell) [ parent>> ] follow [ scope>assoc ] map global suffix reverse >vector ;

: set-namestack ( namestack -- )
    dup ?first global eq? [ rest ] when
    f [| parent table | no-key f table parent scope (boa) ] reduce 0 (set-cell) ;

: init-namestack ( -- ) f 0 (set-cell) ;

:: change ( variable quot -- ) variable get quot call variable set ; inline
: on ( variable -- ) t swap set ; inline
: off ( variable -- ) f swap set ; inline
: toggle ( variable -- ) [ not ] change ; inline
: +@ ( n variable -- ) [ 0 or + ] change ; inline
: inc ( variable -- ) 1 swap +@ ; inline
: dec ( variable -- ) -1 swap +@ ; inline
: counter ( variable -- n ) [ 0 or 1 + dup ] change-global ; inline

:: initialize ( variable quot -- )
    variable get-global [ quot call variable set-global ] unless ; inline
