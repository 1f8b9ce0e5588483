! Complex numbers and ratios: a Julia set, and the gaps between small fractions.
USING: kernel locals math math.functions prettyprint ranges sequences ;
IN: speed.tower

: stays-near? ( z -- ? ) 200 [ drop sq C{ -0.8 0.156 } + dup absq 4.0 < ] all-integers? nip ;

: julia ( -- n )
    -300 300 [a..b) dup [ [ 200.0 / ] bi@ rect> stays-near? ] cartesian-map
    [ [ ] count ] map-sum ;

:: near-fractions ( limit -- n )
    limit [1..b] [| q | q [1..b] [ q / 5/13 - abs 1/50 < ] count ] map-sum ;

: main ( -- ) julia . 1,200 near-fractions . ;

MAIN: main
