! Fields of C structs in a packed array: balls that bounce between two walls.
USING: accessors alien.c-types classes.struct kernel locals math prettyprint sequences
specialized-arrays ;
IN: speed.structs

STRUCT: ball { x double } { speed double } { bounces int } ;
SPECIALIZED-ARRAY: ball

:: roll-ball ( b -- )
    b [ b speed>> + ] change-x x>> abs 100.0 >
    [ b [ neg ] change-speed [ 1 + ] change-bounces drop ] when ;

: main ( -- )
    1,000 <ball-array> dup [ 0.01 * >>speed drop ] each-index
    20,000 [ dup [ roll-ball ] each ] times
    [ bounces>> ] map-sum . ;

MAIN: main
