! Prints the nanoseconds that 50 million calls of a C function take, at best of five.
USING: alien.c-types alien.syntax kernel math prettyprint sequences tools.time ;
IN: probes.c-call

LIBRARY: libc
FUNCTION: int abs ( int n )

: calls ( -- n ) 0 50,000,000 [ abs + ] each-integer ;
: main ( -- ) 5 [ [ calls drop ] benchmark ] replicate minimum . ;

MAIN: main
