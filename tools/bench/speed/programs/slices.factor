! Ranges, slices and other virtual sequences: windows over a signal.
USING: grouping kernel locals math math.order prettyprint ranges sequences ;
IN: speed.slices

: spread-of ( window -- n ) [ 0 [ max ] reduce ] [ 1000 [ min ] reduce ] bi - ;

:: mirror-matches ( seq -- n )
    1 seq length 3 <range> [| n |
        seq n head-slice dup <reversed> 0 [ = [ 1 + ] when ] 2reduce
    ] map-sum ;

: main ( -- )
    500,000 [1..b] [ sq 997 mod ] map
    [ 24 <clumps> [ spread-of ] map-sum . ] [ 12,000 head mirror-matches . ] bi ;

MAIN: main
