! Many cheap calls into C.
USING: alien.c-types alien.syntax kernel math prettyprint ;
IN: speed.foreign

LIBRARY: libc
FUNCTION: int toupper ( int c )
FUNCTION: long labs ( long n )

: main ( -- ) 0 15,000,000 [ [ 127 bitand toupper ] [ 1000 - labs ] bi + + ] each-integer . ;

MAIN: main
