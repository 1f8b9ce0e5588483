USING: kernel sequences ;
IN: deques

MIXIN: deque

GENERIC: push-front* ( obj deque -- node )
GENERIC: push-back* ( obj deque -- node )
GENERIC: peek-front* ( deque -- obj ? )
GENERIC: peek-back* ( deque -- obj ? )
GENERIC: pop-front* ( deque -- )
GENERIC: pop-back* ( deque -- )
GENERIC: delete-node ( node deque -- )
GENERIC: deque-member? ( value deque -- ? )
GENERIC: clear-deque ( deque -- )
GENERIC: node-value ( node -- value )
GENERIC: deque-empty? ( deque -- ? )

ERROR: empty-deque ;

: peek-front ( deque -- obj ) peek-front* [ empty-deque ] unless ; inline
: peek-back ( deque -- obj ) peek-back* [ empty-deque ] unless ; inline
: ?peek-front ( deque -- obj/f ) peek-front* [ drop f ] unless ; inline
: ?peek-back ( deque -- obj/f ) peek-back* [ drop f ] unless ; inline
: push-front ( obj deque -- ) push-front* drop ; inline
: push-back ( obj deque -- ) push-back* drop ; inline
: pop-front ( deque -- obj ) [ peek-front ] [ pop-front* ] bi ; inline
: pop-back ( deque -- obj ) [ peek-back ] [ pop-back* ] bi ; inline
: push-all-front ( seq deque -- ) [ push-front ] curry each ;
: push-all-back ( seq deque -- ) [ push-back ] curry each ;

:: slurp-deque ( ... deque quot: ( ... obj -- ... ) -- ... )
    [ deque deque-empty? ] [ deque pop-back quot call ] until ; inline
