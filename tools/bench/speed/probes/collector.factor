! Prints the GC's nanoseconds for building a live heap of as many records as the argument says, and
! then replacing each of them twice.
USING: arrays assocs command-line kernel locals math math.parser namespaces prettyprint sequences
tools.counters ;
IN: probes.collector

: <record> ( id -- record ) dup number>string over 1array 3array ;

:: churn ( n -- )
    n <iota> [ <record> ] map :> table
    2 n * [| i | i <record> i n mod table set-nth ] each-integer ;

: main ( -- )
    command-line get first string>number [ churn ] counters-during "gc-nanoseconds" of . ;

MAIN: main
