IN: continuations

SYMBOLS: error error-continuation restarts ;

TUPLE: continuation snapshot ;

SLOT: call

! The one in error-continuation has no snapshot. It stands for the latest throw.
M: continuation call>> snapshot>> [ (error-callstack) ] unless* ;

:: ifcc ( capture restore -- obj ) (capture) restore [ continuation boa capture call ] if ; inline
: callcc0 ( quot -- ) [ drop ] ifcc ; inline
: callcc1 ( quot -- obj ) [ ] ifcc ; inline
: current-continuation ( -- continuation ) (capture) [ continuation boa ] unless ;
: continue-with ( obj continuation -- * ) continuation check-instance snapshot>> (continue) ;
: continue ( continuation -- * ) f swap continue-with ;
: in-callback? ( -- ? ) (in-callback?) ;

SYMBOL: return-continuation

:: with-return ( quot -- ) [ [ return-continuation set quot call ] callcc0 ] with-scope ; inline
: return ( -- * ) return-continuation get continue ;

: rethrow ( error -- * ) (rethrow) ; inline

:: cleanup ( try cleanup-always cleanup-error -- )
    try [ [ cleanup-always call cleanup-error call ] dip rethrow ] recover
    cleanup-always call ; inline

: finally ( try cleanup-always -- ) [ ] cleanup ; inline
: ignore-errors ( ... quot: ( ... -- ... ) -- ... ) [ drop ] recover ; inline

:: ignore-error ( ... quot: ( ... -- ... ) check: ( error -- ? ) -- ... )
    quot [ dup check call [ drop ] [ rethrow ] if ] recover ; inline

:: ignore-error/f ( ... quot: ( ... -- ... x ) check: ( error -- ? ) -- ... x/f )
    quot [ dup check call [ drop f ] [ rethrow ] if ] recover ; inline

ERROR: attempt-all-error ;

:: attempt-all ( ... seq quot: ( ... elt -- ... obj ) -- ... obj )
    seq empty? [ attempt-all-error ] when
    f seq [ nip [ quot call t ] [ nip f ] recover ] any? [ rethrow ] unless ; inline

TUPLE: condition error restarts continuation ;
TUPLE: restart name obj continuation ;

C: <condition> condition
C: <restart> restart

: rethrow-restarts ( error restarts -- restart ) [ <condition> rethrow ] callcc1 2nip ;
: throw-restarts ( error restarts -- restart ) rethrow-restarts ;
: throw-continue ( error -- ) { { "Continue" t } } throw-restarts drop ;
: continue-restart ( restart -- * ) [ obj>> ] [ continuation>> ] bi continue-with ;

GENERIC: compute-restarts ( error -- seq )

M: object compute-restarts drop { } ;

M:: condition compute-restarts ( error -- seq )
    error error>> compute-restarts
    error restarts>> [ error continuation>> <restart> ] { } assoc>map append ;
