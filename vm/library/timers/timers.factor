USING: accessors calendar combinators kernel math math.order system threads ;
IN: timers

! thread is the one that may still fire; any other sees that it is stale and ends.
TUPLE: timer < identity-tuple quot delay-duration interval-duration next-nanos thread ;

ERROR: timer-already-started timer ;

: <timer> ( quot delay-duration/f interval-duration/f -- timer ) f f timer boa ; inline

<PRIVATE

: schedule-first ( timer -- ) dup delay-duration>> 0 or deadline >>next-nanos drop ;

! Runs that were missed are skipped.
:: schedule-next ( timer -- )
    timer interval-duration>> [
        >nanoseconds 1 max :> interval
        nano-count timer next-nanos>> - 0 max interval /i 1 + interval * timer next-nanos>> +
    ] [ f ] if* timer next-nanos<< ;

: pending? ( timer -- ? ) [ thread>> self eq? ] [ next-nanos>> ] bi and ;

:: run-timer ( timer -- )
    [ timer pending? ] [
        timer next-nanos>> dup nano-count > [ "timer" suspend-until drop ] [
            drop timer schedule-next timer quot>> call( -- ) yield
        ] if
    ] while
    timer thread>> self eq? [ f timer thread<< ] when ;

: wake-timer ( thread/f -- ) [ dup state>> "timer" = [ resume ] [ drop ] if ] when* ;

PRIVATE>

: start-timer ( timer -- )
    dup thread>> [ timer-already-started ] when
    dup schedule-first dup '[ _ run-timer ] "Timer" spawn >>thread drop ;

: stop-timer ( timer -- ) [ thread>> wake-timer ] [ f >>thread f >>next-nanos drop ] bi ;

: restart-timer ( timer -- )
    dup thread>> [ [ schedule-first ] [ thread>> wake-timer ] bi ] [ start-timer ] if ;

: delayed-every ( quot duration -- timer ) dup <timer> dup start-timer ;

: every ( quot interval-duration -- timer ) f swap <timer> dup start-timer ;

: later ( quot delay-duration -- timer ) f <timer> dup start-timer ;
