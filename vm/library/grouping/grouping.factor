USING: accessors kernel math math.order sequences sequences.private ;
IN: grouping

ERROR: groups-error seq n ;

TUPLE: chunking { seq read-only } { n read-only } ;
INSTANCE: chunking sequence

<PRIVATE

GENERIC: group@ ( n groups -- from to seq )

: new-groups ( seq n class -- groups ) over 0 > [ boa ] [ drop groups-error ] if ; inline

: copy-groups ( groups -- array )
    dup length [ swap group@ subseq-unsafe ] with map-integers ; inline

PRIVATE>

M: chunking nth-unsafe group@ <slice-unsafe> ; inline
M: chunking set-nth-unsafe group@ <slice-unsafe> 0 swap copy ;
M: chunking like drop { } like ; inline

TUPLE: groups < chunking ;

M: groups length [ seq>> length ] [ n>> ] bi [ + 1 - ] keep /i ; inline
M: groups set-length [ n>> * ] [ seq>> ] bi set-length ;

M:: groups group@ ( i groups -- from to seq )
    i groups n>> * dup groups n>> + groups seq>> length min groups seq>> ; inline

TUPLE: clumps < chunking ;

M: clumps length [ seq>> length 1 + ] [ n>> ] bi [-] ; inline
M: clumps set-length [ n>> + 1 - ] [ seq>> ] bi set-length ;
M: clumps group@ [ n>> over + ] [ seq>> ] bi ; inline

: <groups> ( seq n -- groups ) groups new-groups ; inline
: <clumps> ( seq n -- clumps ) clumps new-groups ; inline
: group ( seq n -- array ) <groups> copy-groups ; inline
: clump ( seq n -- array ) <clumps> copy-groups ; inline

TUPLE: circular-slice { from read-only } { to read-only } { seq read-only } ;
INSTANCE: circular-slice wrapped-sequence

C: <circular-slice> circular-slice

M: circular-slice length [ to>> ] [ from>> ] bi - ; inline
M: circular-slice virtual@ [ from>> + ] [ seq>> ] bi [ length rem ] keep ; inline
M: circular-slice equal? over circular-slice? [ sequence= ] [ 2drop f ] if ;
M: circular-slice hashcode* [ sequence-hashcode ] recursive-hashcode ;

TUPLE: circular-clumps { seq read-only } { n read-only } ;
INSTANCE: circular-clumps immutable-sequence

M: circular-clumps length seq>> length ; inline
M: circular-clumps nth-unsafe [ n>> over + ] [ seq>> ] bi <circular-slice> ; inline

: <circular-clumps> ( seq n -- clumps ) circular-clumps new-groups ; inline
:: circular-clump ( seq n -- array ) seq n <circular-clumps> [ seq clone-like ] { } map-as ; inline

:: monotonic? ( seq quot: ( elt1 elt2 -- ? ) -- ? )
    1 seq length [| i | i 1 - seq nth-unsafe i seq nth-unsafe quot call ] all-integers-from?
    ; inline

: all-equal? ( seq -- ? ) [ = ] monotonic? ;
: all-eq? ( seq -- ? ) [ eq? ] monotonic? ;
