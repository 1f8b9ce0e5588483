USING: accessors arrays assocs gpu gpu.tuning io io.encodings.binary io.files io.streams.string
kernel math namespaces sequences strings tools.test ;
IN: gpu.tuning.tests

! The best attempt counts, not the first or the mean.
{ "uneven" } [
    H{ { "steady" V{ 3 3 3 } } { "uneven" V{ 9 2 9 } } } [ clone ] assoc-map
    '[ _ at pop ] [ { "steady" "uneven" } 3 ] dip pick-faster
] unit-test
{ 1 } [ { 1 2 } 1 [ drop 5 ] pick-faster ] unit-test
[ { } 1 [ ] pick-faster ] [ no-valid-plan? ] must-fail-with
[ { 1 } 0 [ ] pick-faster ] [ gpu-invalid-argument? ] must-fail-with

! A plan is its occupancy and its value.
: pairs ( -- tuner ) "pairs" [ first ] [ second ] <tuner> f >>progress? ;
CONSTANT: plans { { f 1 } { 0 2 } { 0.3 3 } { 0.4 5 } { 0.8 f } { 0.7 7 } { 0.6 0/0. } }

{ { 0.4 5 } 5 } [ plans pairs optimize-plan ] unit-test
{ { 0.7 7 } 7 } [ plans pairs t >>maximize? optimize-plan ] unit-test
{ { 0.3 3 } 3 } [ plans pairs 0 >>slack optimize-plan ] unit-test
{ { 0.8 f } 0.8 } [ plans pairs f >>measure optimize-plan ] unit-test
{ V{ 0.4 0.8 0.7 0.6 } } [
    V{ } clone plans pairs pick '[ first _ push 1 ] >>measure optimize-plan 2drop
] unit-test

[ { } pairs optimize-plan ] [ no-valid-plan? ] must-fail-with
[ plans 2 head pairs optimize-plan ] [ message>> "pairs: no plan is valid" = ] must-fail-with
[ plans pairs 1 >>slack optimize-plan ] [ no-valid-plan? ] must-fail-with
[ plans pairs 2 >>slack optimize-plan ] [ gpu-invalid-argument? ] must-fail-with
[ plans pairs "half" >>slack optimize-plan ] [ gpu-invalid-argument? ] must-fail-with
[ { { "full" 1 } } pairs optimize-plan ] [ gpu-invalid-argument? ] must-fail-with
[ { { 1 "fast" } } pairs optimize-plan ] [ gpu-invalid-argument? ] must-fail-with

{ t } [
    <string-writer> dup error-stream [ plans pairs t >>progress? optimize-plan 2drop ] with-variable
    >string "pairs [##############################] 4/4\n" tail?
] unit-test

{ t t } [
    [
        plans pairs "log.db" >>log [ drop { { "tile's" 64 } { "kind" "wide" } } ] >>features
        optimize-plan 2drop "log.db" binary file-contents >string
        [ "{ 0.7 7 }" subseq-of? ] [ "tile's" subseq-of? ] bi
    ] with-test-directory
] unit-test
[ plans pairs "/no/such/folder/log.db" >>log optimize-plan ] [ gpu-file-error? ] must-fail-with
