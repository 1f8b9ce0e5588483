! Binary heaps. Each entry knows its index, so that it can be deleted.
USING: accessors arrays assocs kernel math math.order sequences sequences.private vectors ;
IN: heaps

GENERIC: heap-push* ( value key heap -- entry )
GENERIC: heap-peek ( heap -- value key )
GENERIC: heap-pop* ( heap -- )
GENERIC: heap-delete ( entry heap -- )
GENERIC: heap-empty? ( heap -- ? )
GENERIC: heap-size ( heap -- n )

ERROR: not-a-heap object ;
ERROR: bad-heap-delete ;

TUPLE: heap { data vector } ;
TUPLE: min-heap < heap ;
TUPLE: max-heap < heap ;

: <min-heap> ( -- min-heap ) 0 <vector> min-heap boa ;
: <max-heap> ( -- max-heap ) 0 <vector> max-heap boa ;

<PRIVATE

TUPLE: entry value key heap index ;

GENERIC: outranks? ( entry1 entry2 heap -- ? )

M: min-heap outranks? drop [ key>> ] bi@ before? ; inline
M: max-heap outranks? drop [ key>> ] bi@ after? ; inline

: entry-at ( i heap -- entry ) data>> nth-unsafe ; inline
:: place ( entry i heap -- ) i entry index<< entry i heap data>> set-nth-unsafe ; inline

! Puts the entry in the hole at i, or above it.
:: rise ( entry i heap -- )
    i 1 - 2/ :> parent
    i 0 > [ entry parent heap entry-at heap outranks? ] [ f ] if
    [ parent heap entry-at i heap place entry parent heap rise ] [ entry i heap place ] if
    ; inline recursive

:: better-sibling ( left heap -- i )
    left 1 + :> right
    right heap data>> length < [ right heap entry-at left heap entry-at heap outranks? ] [ f ] if
    right left ? ; inline

! Moves the hole at i down to a leaf.
:: sink ( i heap -- leaf )
    i 2 * 1 + :> left
    left heap data>> length < [
        left heap better-sibling :> child
        child heap entry-at i heap place
        child heap sink
    ] [ i ] if ; inline recursive

:: remove-entry ( entry heap -- )
    entry index>> :> i
    heap data>> pop :> moved
    f entry index<<
    moved entry eq? [ moved i heap sink heap rise ] unless ;

PRIVATE>

M: heap heap-empty? data>> empty? ; inline
M: heap heap-size data>> length ; inline
M: heap heap-peek data>> first [ value>> ] [ key>> ] bi ; inline
M: heap heap-pop* [ data>> first ] keep remove-entry ;

M:: heap heap-push* ( value key heap -- entry )
    value key heap f entry boa :> new
    new heap data>> push
    new heap heap-size 1 - heap rise
    new ;

M: heap heap-delete over heap>> over eq? pick index>> and [ remove-entry ] [ bad-heap-delete ] if ;

: heap-push ( value key heap -- ) heap-push* drop ;
: heap-pop ( heap -- value key ) [ heap-peek ] [ heap-pop* ] bi ;
:: heap-push-all ( assoc heap -- ) assoc [ swap heap heap-push ] assoc-each ;

:: slurp-heap ( ... heap quot: ( ... value key -- ... ) -- ... )
    [ heap heap-empty? ] [ heap heap-pop quot call ] until ; inline

:: heap-pop-all ( heap -- alist ) heap heap-size [ heap heap-pop swap 2array ] replicate ;
: heap-members ( heap -- seq ) data>> [ value>> ] { } map-as ;
: >min-heap ( assoc -- min-heap ) <min-heap> [ heap-push-all ] keep ;
: >max-heap ( assoc -- max-heap ) <max-heap> [ heap-push-all ] keep ;
