! An object's slots as an assoc.
USING: accessors arrays assocs classes classes.tuple hashtables kernel math sequences slots
slots.private strings vectors ;
IN: mirrors

TUPLE: mirror { object read-only } ;
INSTANCE: mirror assoc

ERROR: no-such-slot slot ;
ERROR: read-only-slot slot ;

: <mirror> ( object -- mirror ) mirror boa ; inline

<PRIVATE

: mirror-slots ( mirror -- specs ) object>> dup tuple? [ class-of all-slots ] [ drop { } ] if ;

:: writable-slot ( name mirror -- spec )
    name mirror mirror-slots slot-named [ name no-such-slot ] unless*
    dup read-only>> [ name read-only-slot ] when ;

PRIVATE>

M:: mirror at* ( name mirror -- value/f ? )
    name mirror mirror-slots slot-named [ mirror object>> swap offset>> slot t ] [ f f ] if* ;

M: mirror set-at 2dup writable-slot drop object>> set-slot-named ;
M: mirror delete-at 2dup writable-slot initial>> -rot set-at ;
M: mirror clear-assoc dup keys [ swap delete-at ] with each ;
M: mirror assoc-size mirror-slots length ;
M: mirror keys mirror-slots [ name>> ] map ;
M: mirror >alist dup keys [ of ] with zip-with ;

GENERIC: make-mirror ( obj -- assoc )

M: object make-mirror <mirror> ;
M: hashtable make-mirror ;
M: integer make-mirror drop f ;
M: array make-mirror <enumerated> ;
M: vector make-mirror <enumerated> ;
