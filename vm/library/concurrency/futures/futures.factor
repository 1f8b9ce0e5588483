USING: concurrency.mailboxes concurrency.promises kernel ;
IN: concurrency.futures

:: future ( quot -- future )
    <promise> :> result
    [ quot call( -- value ) result fulfill ] "Future" result spawn-linked-to drop
    result ;

: ?future-timeout ( future timeout -- value ) ?promise-timeout ;

: ?future ( future -- value ) ?promise ;
