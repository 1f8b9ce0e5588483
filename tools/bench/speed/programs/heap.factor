! A large live heap: records in a table, which are replaced while the rest stay alive.
USING: accessors arrays kernel locals math math.parser prettyprint sequences ;
IN: speed.heap

TUPLE: record id name history ;

: <record> ( id -- record ) dup number>string over dup 1 + 2array record boa ;

:: main ( -- )
    500,000 <iota> [ <record> ] map :> table
    2,000,000 [| i | i <record> i 7919 * 500,000 mod table set-nth ] each-integer
    table [ [ name>> length ] [ history>> second ] bi + ] map-sum . ;

MAIN: main
