! These run on a GPU and on the emulator, where each kernel costs a second: so they share three.
USING: accessors alien.c-types arrays byte-arrays classes.struct continuations destructors gpu
gpu.arrays gpu.elementwise gpu.kernels gpu.memory gpu.streams gpu.types kernel math memory
namespaces sequences specialized-arrays strings threads tools.test ;
SPECIALIZED-ARRAY: int
IN: gpu.runtime.tests

:: refused? ( error text -- ? )
    error gpu-invalid-argument? [ error message>> text subseq-of? ] [ f ] if ;

: ints ( seq -- array ) int32 >gpu-array ;
: megabytes ( n -- array ) 20 shift 1array uint8 (gpu-array) ;

! Copies

{ { { -128 127 } { 0 0xffffffffffffffff } { t f } { 65504.0 } { C{ 1.0 -2.0 } } } } [
    { { -128 127 } { 0 0xffffffffffffffff } { t f } { 65504 } { C{ 1 -2 } } }
    { int8 uint64 bool8 float16 complex64 } [ >gpu-array gpu> ] 2map
] unit-test
{ { { } { } } { 2 0 } } [ { { } { } } >gpu [ gpu> ] [ shape ] bi ] unit-test
{ 5 { } } [ 5 >gpu [ gpu> ] [ shape ] bi ] unit-test
{ { 0.5 1.0 } } [ { 1/2 1 } >gpu gpu> ] unit-test
[ { { 1 2 } { 3 } } >gpu ] [ "a sequence of length 2" refused? ] must-fail-with
[ { 1 "2" } >gpu ] [ "a number or a truth value" refused? ] must-fail-with
[ { 300 } uint8 >gpu-array ] [ "300 does not fit in uint8" refused? ] must-fail-with
[ V{ } clone dup dup push >gpu ] [ "at most 16 axes" refused? ] must-fail-with
[ { -1 } int8 (gpu-array) ] [ gpu-invalid-argument? ] must-fail-with
[ { 1 } "int" (gpu-array) ] [ "a GPU element type" refused? ] must-fail-with
[ B{ 1 2 3 } { 1 } ints copy-to-gpu ] [ gpu-copy-failed? ] must-fail-with
[ "/no/such/file.npy" load-npy ] [ gpu-file-error? ] must-fail-with

! Views and disposal

{ { 1 0 2 0 } } [ { 1 2 } ints [ int16 view ] with-disposal gc { 9 9 } ints drop gpu> ] unit-test
[ B{ 1 2 3 } >gpu int16 view ] [ gpu-invalid-argument? ] must-fail-with
[ { 1 } ints dup dispose gpu> ] [ already-disposed? ] must-fail-with
[ { 1 } ints dup dispose dispose ] must-not-fail

! A copy of the tuple would hold a handle that it does not own.
[ record-event clone ] [ "that can be copied" refused? ] must-fail-with

! Kernels

STRUCT: step { by int } { naps int } ;

: adder ( -- kernel )
    "struct Step { int by, naps; };
     __global__ void add(int* x, Step step) {
         for (int i = 0; i < step.naps; ++i) __nanosleep(500000);
         x[threadIdx.x] += step.by;
     }" "add" <kernel> ;

:: add ( array by naps -- ) array by naps step <struct-boa> 2array adder 1 array gcount launch ;

{ { 11 12 } } [ { 1 2 } ints dup 10 0 add gpu> ] unit-test
[ { 1.0 } >gpu 1 0 add ] [ "points at int32, but the array holds float64" refused? ] must-fail-with
[ { } adder 1 1 launch ] [ "takes 2 arguments, not 0" refused? ] must-fail-with
[ { f 1 } adder { 1 1 1 1 } 1 launch ] [ "one to three extents" refused? ] must-fail-with
[ "\n__global__ void k() { oops; }" "k" <kernel> ]
[ [ gpu-compile-failed? ] [ message>> "source(2): error" subseq-of? ] bi and ] must-fail-with
[ "__global__ void k() {}\0" "k" <kernel> ] [ "without NUL" refused? ] must-fail-with

ELEMENTWISE: add-row { { "x" int32 +read+ } { "y" int32 +read+ +write+ } } "y += x"
    T{ kernel-options { pad-shapes? f } } ;

{ { { 2 4 } { 4 6 } } } [ { { 1 2 } } ints { { 1 2 } { 3 4 } } ints [ add-row ] keep gpu> ] unit-test
[ { 1 2 } ints { { 1 2 } } ints add-row ] [ "padding of shapes is off" refused? ] must-fail-with

! Another thread gets many turns while this one waits for 50 ms or more.
{ t } [
    [let
        { 0 } ints :> cell
        0 :> turns!
        f :> done!
        [ [ done ] [ turns 1 + turns! yield ] until ] "counter" spawn drop
        cell 1 400 add synchronize t done! yield turns 1 >
    ]
] unit-test

{ { 0 } { 6 } } [
    { 0 } ints dup [ 3 0 add ] capture-graph
    [ drop gpu> ] [ dup replay-graph replay-graph gpu> ] 2bi
] unit-test
[ { 0 } ints [ gpu> ] capture-graph ] [ "while capturing" refused? ] must-fail-with
{ { 1 } } [ { 1 } ints gpu> ] unit-test

! Memory

: with-room ( megabytes quot -- )
    [ gc trim-pool 20 shift pool-reserved-bytes + limit-pool ] dip [ f limit-pool ] finally ; inline

! Nothing is disposed of, so only a collection can make room.
[ 20 [ 50 [ 8 megabytes drop ] times ] with-room ] must-not-fail
[ 20 [ 3 [ 8 megabytes ] replicate ] with-room ] [ gpu-out-of-memory? ] must-fail-with

! Garbage does not take the whole of a large GPU.
gpu-free-bytes 16 30 shift > [
    { t } [
        gc trim-pool 200 [ 256 megabytes drop ] times pool-reserved-bytes 6 30 shift <
        gc trim-pool
    ] unit-test
] when

{ 0x200000 0x200000 0 } [
    [let
        gc pool-used-bytes :> before
        [
            [ 1 megabytes dispose 1 megabytes drop gc pool-used-bytes before - ] defer-cleanup
            pool-used-bytes before -
        ] defer-cleanup pool-used-bytes before -
    ]
] unit-test

{ "failed" 0 } [
    gc pool-used-bytes
    [ [ 1 megabytes dispose "failed" throw ] defer-cleanup ] [ swap ] recover pool-used-bytes -
] unit-test

! The host array is young, so a collection would move it.
{ int-array{ 3 4 } } [
    int-array{ 1 2 } clone dup [ dup 1 20 add gc compact-gc 1 20 add ] with-mapped
] unit-test

{ int-array{ 2 } } [
    int-array{ 0 } clone [ 2 [ dup [ 1 0 add ] with-mapped ] times ] defer-cleanup
] unit-test

{ int-array{ 1 } } [
    int-array{ 0 } clone dup [ [ "failed" throw ] with-mapped ] curry ignore-errors
    dup [ 1 0 add ] with-mapped
] unit-test

[ B{ 1 } clone [ ] with-mapped gpu> ] [ gpu-expired? ] must-fail-with
[ B{ 1 } clone dup [ drop [ drop ] with-mapped ] with-mapped ]
[ "already mapped" refused? ] must-fail-with
[ { 1 } [ drop ] with-mapped ] [ "a byte array or a specialized array" refused? ] must-fail-with
