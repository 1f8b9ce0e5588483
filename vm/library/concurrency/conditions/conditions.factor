! A queue of waiting threads is a vector, oldest first.
USING: accessors kernel sequences threads ;
IN: concurrency.conditions

ERROR: timed-out-error timer ;

: notify-1 ( queue -- ) [ [ first resume ] [ 0 swap remove-nth! drop ] bi ] unless-empty ;

: notify-latest ( queue -- ) [ pop resume ] unless-empty ;

: notify-all ( queue -- ) [ dup empty? ] [ dup pop resume ] until drop ;

:: wait-until ( queue deadline status -- )
    self queue push
    deadline status suspend-until +timed-out+ eq?
    [ self queue remove-eq! drop f timed-out-error ] when ;

: wait ( queue timeout status -- ) [ deadline ] dip wait-until ;
