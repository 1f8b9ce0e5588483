! Runs until it is killed. Nearly every stack is new, and threads come and go.
USING: kernel math threads ;
IN: bench.varied

: churn ( x -- x' ) 2000 [ 1103515245 * 12345 + 0xfffffff bitand ] times ;

DEFER: wander
: left ( x depth -- x' ) wander 1 + ;
: right ( x depth -- x' ) wander 2 + ;
: wander ( x depth -- x' )
    dup 0 = [ drop churn ] [ 2dup bit? [ 1 - left ] [ 1 - right ] if ] if ;

: main ( -- ) 1 [ 25 wander [ 1 churn drop ] "short" spawn drop yield t ] loop drop ;

MAIN: main
