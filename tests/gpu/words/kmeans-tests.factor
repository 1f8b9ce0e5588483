USING: accessors arrays gpu gpu.arrays gpu.kmeans gpu.random gpu.types io io.streams.string kernel
math namespaces sequences sets strings tools.test ;
IN: gpu.kmeans.tests

: points ( -- array ) { 300 3 } float32 1 gnormal ;
: result ( settings -- result ) points swap kmeans [ gpu> ] bi@ 2array ;

{ { 20 3 } float32 { 300 } uint32 } [
    points 20 <kmeans> 0 >>device kmeans [ [ shape ] [ gpu-type ] bi ] bi@
] unit-test

{ t } [ 20 <kmeans> dup [ result ] same? ] unit-test
{ f } [ 20 <kmeans> 20 <kmeans> 1 >>seed [ result ] same? ] unit-test

{ 1 } [
    { +fastest+ +brute-force+ +tensor-cores+ +yinyang+ }
    [ 20 <kmeans> swap >>method +random+ >>start result ] map members length
] unit-test

{ V{ 1 2 3 } } [
    V{ } clone 20 <kmeans> 0 >>tolerance 2 >>max-updates over '[ number>> _ push ] >>observer
    result drop
] unit-test

: shown ( verbosity -- string )
    <string-writer> [ error-stream [ 2 <kmeans> swap >>verbosity result drop ] with-variable ] keep
    >string ;

{ "" } [ 0 shown ] unit-test
{ t t } [ 1 shown [ "] 2/2" subseq-of? ] [ "step 1: 300 reassigned\n" subseq-of? ] bi ] unit-test
{ t } [ 2 shown "ms by brute force" subseq-of? ] unit-test

[ { { 1 2 } { 3 0/0. } } 2 <kmeans> kmeans ]
[ message>> "k-means: point 1 has NaN at feature 1" = ] must-fail-with
[ 2 <kmeans> 99 >>device result ] [ gpu-no-such-device? ] must-fail-with
[ 301 <kmeans> result ] [ gpu-invalid-argument? ] must-fail-with
[ 2 <kmeans> "random" >>start result ] [ message>> "a k-means start" subseq-of? ] must-fail-with
[ 2 <kmeans> t >>verbosity result ] [ gpu-invalid-argument? ] must-fail-with
