USING: accessors arrays assocs effects.parser hashtables hashtables.identity kernel locals.parser
make math primitives quotations sequences sequences.generalizations words ;
IN: memoize

<PRIVATE

! Code that turns the values into one key or result, and back.
: pack, ( values -- ) length dup 1 = [ drop ] [ , \ (narray) , ] if ;
: unpack, ( values -- ) length dup 1 = [ drop ] [ , \ firstn-unsafe , ] if ;

:: memoizer ( table quot effect -- quot' )
    [
        effect in>> pack, table ,
        [ effect in>> unpack, quot , \ call , effect out>> pack, ] [ ] make ,
        \ cache , effect out>> unpack,
    ] [ ] make ;

:: define-with-table ( word quot effect table -- )
    word table quot effect memoizer effect define-declared
    word quot "memo-quot" set-word-prop
    word table "memoize" set-word-prop ;

! Compares the packed inputs of an IDENTITY-MEMO: one by one.
TUPLE: identity-keys table ;

: wrap-keys ( keys memo -- keys' table ) [ [ <identity-wrapper> ] map ] [ table>> ] bi* ;

M: identity-keys at* wrap-keys at* ;
M: identity-keys set-at wrap-keys set-at ;
M: identity-keys delete-at wrap-keys delete-at ;
M: identity-keys clear-assoc table>> clear-assoc ;

PRIVATE>

PREDICATE: memoized < word "memoize" word-prop >boolean ;

: define-memoized ( word quot effect -- ) 0 <hashtable> define-with-table ;

: define-identity-memoized ( word quot effect -- )
    dup in>> length 1 = [ 0 <identity-hashtable> ] [ 0 <hashtable> identity-keys boa ] if
    define-with-table ;

: memoize-quot ( quot effect -- memo-quot ) 0 <hashtable> -rot memoizer ;
: reset-memoized ( word -- ) "memoize" word-prop clear-assoc ;

MACRO:: invalidate-memoized ( word -- quot )
    [ word 3 (word-slot) in>> pack, word literalize , [ "memoize" word-prop delete-at ] % ]
    [ ] make ;

IN: syntax

USE: memoize

SYNTAX: MEMO: (:) define-memoized ;
SYNTAX: MEMO:: (::) define-memoized ;
SYNTAX: IDENTITY-MEMO: (:) define-identity-memoized ;
SYNTAX: IDENTITY-MEMO:: (::) define-identity-memoized ;
