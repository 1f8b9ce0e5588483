USING: arrays generalizations generalizations.private kernel quotations sequences ;
IN: combinators.short-circuit

<PRIVATE

! Code that calls quot on a copy of the n inputs.
:: on-copy ( quot n -- quot' ) n ndup-quot quot \ call 2array append ;

:: branch ( test true false -- quot ) test true false \ if 3array append ;
: dropping ( n value -- quot ) [ [ drop ] n*quot ] dip suffix ;
: nipping ( n -- quot ) [ nip ] n*quot ;

PRIVATE>

MACRO:: n&& ( quots n -- quot )
    quots empty? [ n t dropping ] [
        quots but-last <reversed> quots last n on-copy n nipping append
        [| later quot | quot n on-copy later n f dropping branch ] reduce
    ] if ;

MACRO:: n|| ( quots n -- quot )
    quots <reversed> n f dropping
    [| later quot | quot n on-copy \ dup suffix n nipping later \ drop prefix branch ] reduce ;

: 0&& ( quots -- ? ) 0 n&& ; inline
: 1&& ( obj quots -- ? ) 1 n&& ; inline
: 2&& ( obj1 obj2 quots -- ? ) 2 n&& ; inline
: 3&& ( obj1 obj2 obj3 quots -- ? ) 3 n&& ; inline
: 0|| ( quots -- ? ) 0 n|| ; inline
: 1|| ( obj quots -- ? ) 1 n|| ; inline
: 2|| ( obj1 obj2 quots -- ? ) 2 n|| ; inline
: 3|| ( obj1 obj2 obj3 quots -- ? ) 3 n|| ; inline
