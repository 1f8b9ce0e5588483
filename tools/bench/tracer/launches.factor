! Times a GPU launch from a VM stack 30 deep. Its argument is the path of liblauncher.so.
USING: alien alien.c-types alien.libraries alien.syntax command-line io kernel math namespaces
prettyprint sequences tools.profiler.sampling ;
IN: bench.launches

<< "launcher" command-line get first cdecl add-library >>
LIBRARY: launcher
FUNCTION: void launcher_open ( )
FUNCTION: double launcher_measure ( )
FUNCTION: void launcher_start_floor ( )
FUNCTION: void launcher_stop_floor ( )

CONSTANT: turns 3

: measure-at ( depth -- nanoseconds )
    dup 0 = [ drop launcher_measure ] [ 1 - measure-at 0.0 + ] if ;

: cost. ( name -- ) write bl 30 measure-at >integer . ;

: main ( -- )
    launcher_open launcher_measure drop
    turns [ "before" cost. ] times
    turns [
        [ "profiled" cost. ] profile
        "after" cost.
        launcher_start_floor "floor" cost. launcher_stop_floor
    ] times ;

MAIN: main
