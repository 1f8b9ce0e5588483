USING: accessors concurrency.conditions concurrency.mailboxes kernel threads ;
IN: concurrency.promises

TUPLE: promise value fulfilled? waiters ;

ERROR: promise-already-fulfilled promise ;

: <promise> ( -- promise ) f f V{ } clone promise boa ;

: promise-fulfilled? ( promise -- ? ) fulfilled?>> ; inline

: fulfill ( value promise -- )
    dup fulfilled?>> [ promise-already-fulfilled ] when
    swap >>value t >>fulfilled? waiters>> notify-all yield ;

! So that a promise can supervise linked threads. The first error wins.
M: promise mailbox-put dup fulfilled?>> [ 2drop ] [ fulfill ] if ;

:: ?promise-timeout ( promise timeout -- result )
    timeout deadline :> limit
    [ promise fulfilled?>> ] [ promise waiters>> limit "promise" wait-until ] until
    promise value>> ?linked ;

: ?promise ( promise -- result ) f ?promise-timeout ;
