! Sequences that store no elements of their own.
IN: sequences

MIXIN: virtual-sequence
INSTANCE: virtual-sequence sequence

GENERIC: virtual-exemplar ( seq -- seq' )
GENERIC: virtual@ ( n seq -- n' seq' )

M: virtual-sequence nth virtual@ nth ; inline
M: virtual-sequence set-nth virtual@ set-nth ; inline
M: virtual-sequence nth-unsafe virtual@ nth-unsafe ; inline
M: virtual-sequence set-nth-unsafe virtual@ set-nth-unsafe ; inline
M: virtual-sequence like virtual-exemplar like ; inline
M: virtual-sequence new-sequence virtual-exemplar new-sequence ; inline

! A view of the sequence in its seq slot.
MIXIN: wrapped-sequence
INSTANCE: wrapped-sequence virtual-sequence

TUPLE: sequence-view { seq sequence read-only } ;
INSTANCE: sequence-view wrapped-sequence

M: wrapped-sequence virtual-exemplar seq>> ; inline
M: wrapped-sequence virtual@ seq>> ; inline
M: wrapped-sequence length seq>> length ; inline

TUPLE: reversed { seq read-only } ;
INSTANCE: reversed wrapped-sequence

: <reversed> ( seq -- reversed ) reversed boa ; inline

M: reversed virtual@ seq>> [ length 1 - swap - ] keep ; inline
M: reversed hashcode* [ sequence-hashcode ] recursive-hashcode ;
M: reversed equal? over reversed? [ sequence= ] [ 2drop f ] if ;

TUPLE: slice { from integer read-only } { to integer read-only } { seq read-only } ;
INSTANCE: slice wrapped-sequence

: >slice< ( slice -- from to seq ) [ from>> ] [ to>> ] [ seq>> ] tri ; inline
:: collapse-slice ( m n slice -- m' n' seq ) m slice from>> + n slice from>> + slice seq>> ; inline

:: check-slice ( from to seq -- from to seq )
    from to both-integers? [ from 0 >= from to <= and to seq length <= and ] [ f ] if
    [ from to seq ] [ from to seq slice-error ] if ; inline

<PRIVATE

: <slice-unsafe> ( from to seq -- slice ) dup slice? [ collapse-slice ] when slice boa ; inline

PRIVATE>

: <slice> ( from to seq -- slice ) check-slice <slice-unsafe> ; inline

M: slice virtual@ [ from>> + ] [ seq>> ] bi ; inline
M: slice length [ to>> ] [ from>> ] bi - ; inline
M: slice storage virtual@ dup slice? [ storage ] unless ; inline
M: slice hashcode* [ sequence-hashcode ] recursive-hashcode ;
M: slice equal? over slice? [ sequence= ] [ 2drop f ] if ;

:: head-slice ( seq n -- slice ) 0 n seq <slice> ; inline
:: tail-slice ( seq n -- slice ) n seq length seq <slice> ; inline
: head-slice* ( seq n -- slice ) from-tail head-slice ; inline
: tail-slice* ( seq n -- slice ) from-tail tail-slice ; inline
: rest-slice ( seq -- slice ) 1 tail-slice ; inline
: but-last-slice ( seq -- slice ) 1 head-slice* ; inline
: cut-slice ( seq n -- before-slice after-slice ) [ head-slice ] [ tail-slice ] 2bi ; inline
: cut-slice* ( seq n -- before-slice after-slice ) from-tail cut-slice ;
: halves ( seq -- first-slice second-slice ) dup midpoint cut-slice ; inline
: unclip-slice ( seq -- rest-slice first ) [ rest-slice ] [ first-unsafe ] bi ; inline
: unclip-last-slice ( seq -- butlast-slice last ) [ but-last-slice ] [ last-unsafe ] bi ; inline
:: snip-slice ( from to seq -- head tail ) seq from head-slice seq to tail-slice ; inline

TUPLE: repetition { length integer read-only } { elt read-only } ;
INSTANCE: repetition immutable-sequence

: <repetition> ( len elt -- repetition ) [ assert-non-negative ] dip repetition boa ; inline

M: repetition length length>> ; inline
M: repetition nth-unsafe nip elt>> ; inline
M: repetition sum [ elt>> ] [ length>> ] bi * ;

TUPLE: iota { n integer read-only } ;
INSTANCE: iota immutable-sequence

: <iota> ( n -- iota ) assert-non-negative iota boa ; inline

M: iota length n>> ; inline
M: iota nth-unsafe drop ; inline
M: iota sum n>> dup 1 - * 2/ ;
M: iota minimum first ;
M: iota maximum last ;
M: iota hashcode* n>> hashcode* ;
