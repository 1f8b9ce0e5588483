! A case with many keys: a register machine that runs a loop.
USING: arrays combinators kernel locals math prettyprint sequences ;
IN: speed.machine

CONSTANT: program { 1 4 7 2 5 0 8 3 6 9 }

:: run-program ( steps -- n )
    1 2 steps [| a b step |
        step program length mod program nth {
            { 0 [ a b + 65521 mod b ] }
            { 1 [ b a ] }
            { 2 [ a 3 * 65521 mod b ] }
            { 3 [ a b 1 + 1023 bitand ] }
            { 4 [ a b bitxor b ] }
            { 5 [ a b a bitand ] }
            { 6 [ a 2/ b ] }
            { 7 [ a b < [ b a - ] [ a b - ] if b ] }
            { 8 [ a b step + 255 bitand ] }
            { 9 [ a 7 + b ] }
        } case
    ] each-integer + ;

: main ( -- ) 30,000,000 run-program . ;

MAIN: main
