USING: accessors concurrency.semaphores continuations kernel threads ;
IN: concurrency.locks

TUPLE: lock semaphore owner reentrant? ;

: <lock> ( -- lock ) 1 <semaphore> f f lock boa ;

: <reentrant-lock> ( -- lock ) <lock> t >>reentrant? ;

:: with-lock-timeout ( lock timeout quot -- )
    lock reentrant?>> lock owner>> self eq? and [ quot call ] [
        lock semaphore>> timeout [
            self lock owner<< quot [ f lock owner<< ] finally
        ] with-semaphore-timeout
    ] if ; inline

: with-lock ( lock quot -- ) f swap with-lock-timeout ; inline
