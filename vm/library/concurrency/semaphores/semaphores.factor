USING: accessors concurrency.conditions continuations kernel math threads ;
IN: concurrency.semaphores

TUPLE: semaphore count threads ;

ERROR: negative-count-semaphore ;

: <semaphore> ( n -- semaphore )
    dup 0 < [ negative-count-semaphore ] when V{ } clone semaphore boa ;

:: acquire-timeout ( semaphore timeout -- )
    timeout deadline :> limit
    [ semaphore count>> 0 = ] [ semaphore threads>> limit "semaphore" wait-until ] while
    semaphore [ 1 - ] change-count drop ;

: acquire ( semaphore -- ) f acquire-timeout ;

: release ( semaphore -- ) [ 1 + ] change-count threads>> notify-1 ;

:: with-semaphore-timeout ( semaphore timeout quot -- )
    semaphore timeout acquire-timeout quot [ semaphore release ] finally ; inline

: with-semaphore ( semaphore quot -- ) f swap with-semaphore-timeout ; inline
