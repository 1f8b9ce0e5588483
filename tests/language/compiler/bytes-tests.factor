! Short copies, shifts, raw stores and long byte arrays, which each have a fast way of their own.
USING: accessors alien alien.accessors alien.c-types alien.syntax arrays byte-arrays eval kernel
libc locals math math.order memory namespaces primitives ranges sequences specialized-arrays strings
tools.counters tools.test ;
SPECIALIZED-ARRAY: double
IN: compiler.bytes-tests

:: copied ( source from to count target -- string )
    target clone :> result
    3 <iota> [ 2 = [ from from count + source <slice> to result copy ] when ] each result ;

:: copied-slowly ( source from to count target -- string )
    target [| ch i | i to to count + 1 - between? [ i to - from + source nth ] [ ch ] if ] map-index ;

:: copies-agree? ( source target -- ? )
    { 0 1 4 } dup cartesian-product concat [| places |
        12 <iota> [| count |
            source places first2 count target copied
            source places first2 count target copied-slowly =
        ] all?
    ] all? ;

{ t } [ "ABCDEFGHIJKLMNO" "abcdefghijklmno" copies-agree? ] unit-test
{ t } [ "ABλDEFGHIJKLMNO" "abcdefghijklmno" copies-agree? ] unit-test
{ t } [ "ABCDEFGHIJKLMNO" "abcdefλhijklmno" copies-agree? ] unit-test

:: moved ( from to count -- string )
    "abcdefghijkl" clone :> text
    3 <iota> [ 2 = [ text from text to count (copy) ] when ] each text ;

{ "aabcdefhijkl" "bcdefgghijkl" "abcdefghijkl" } [ 0 1 6 moved 1 0 6 moved 12 12 0 moved ] unit-test
[ 10 0 3 moved ] must-fail
[ 0 10 3 moved ] must-fail
[ -1 0 1 moved ] must-fail
[ 0 -1 1 moved ] must-fail
[ 0 0 -1 moved ] must-fail
[ 0 13 0 moved ] must-fail

:: shifts ( n -- lefts rights )
    8 <iota> [ 7 bitand n 0xff bitand swap shift ] map 64 <iota> [ 63 bitand neg n swap shift ] map ;

{ { 3 6 12 24 48 96 192 384 } { 3 1 0 } } [ 3 shifts 3 head ] unit-test
{ { -100 -50 -25 -13 } -1 } [ -100 shifts nip [ 4 head ] [ last ] bi ] unit-test

! A double is read back after each kind of store that may have changed it.
:: read-back ( quot: ( bytes -- ) -- xs )
    16 <byte-array> :> bytes
    3 <iota> [ 0.5 + bytes 8 set-alien-double bytes quot call bytes 8 alien-double ] map ; inline

{ { 0.5 1.5 2.5 } } [ [ drop ] read-back ] unit-test
{ { 0.5 1.5 2.5 } } [ [ 9.0 swap 0 set-alien-double ] read-back ] unit-test
{ { 9.0 9.0 9.0 } } [ [ 9.0 swap 8 set-alien-double ] read-back ] unit-test
{ { 0.0 0.0 0.0 } } [ [ 0 swap 12 set-alien-unsigned-4 ] read-back ] unit-test
{ { 0.0 0.0 0.0 } } [ [ 16 <byte-array> 0 rot copy ] read-back ] unit-test
{ { 0.0 0.0 0.0 } } [ [ 0 16 memset ] read-back ] unit-test
{ { 0.0 0.0 0.0 } } [ [ [ drop 0 ] map! drop ] read-back ] unit-test

! A new array is not cleared for map, but still is for everyone else.
{ t } [
    { 0 1 64 65 1,000 8,192 8,193 } [| n |
        n [ 1 + ] double-array{ } map-integers-as sum n n 1 + * 2/ number=
        n double-array{ } new-sequence [ zero? ] all? and
    ] all?
] unit-test

[ -1 [ ] double-array{ } map-integers-as ] must-fail

TUPLE: samples < double-array ;
M: samples new-sequence drop [ 8 * <byte-array> ] keep samples boa ;
M: samples like drop ;

{ t } [ 3 [ ] B{ } 0 samples boa map-integers-as samples? ] unit-test

! A method on the array's own class, or on a predicate class, reaches code that has run already.
SPECIALIZED-ARRAYS: ushort ulonglong ;
SYMBOL: arrays-made
: negated ( seq -- seq' ) [ 9 swap - ] map ;
: made-by-negating ( seq -- n ) 0 arrays-made set negated drop arrays-made get ;

{ 0 0 } [ ushort-array{ 1 } made-by-negating ulonglong-array{ 1 2 } made-by-negating ] unit-test

{ } [
    "USING: alien.c-types kernel namespaces sequences specialized-arrays ;
    SPECIALIZED-ARRAYS: ushort ulonglong ;
    IN: compiler.bytes-tests
    PREDICATE: couple < ulonglong-array length 2 = ;
    M: couple new-sequence arrays-made inc call-next-method ;
    M: ushort-array new-sequence arrays-made inc call-next-method ;" eval( -- )
] unit-test

{ 1 1 0 } [
    ushort-array{ 1 } ulonglong-array{ 1 2 } ulonglong-array{ 1 } [ made-by-negating ] tri@
] unit-test

! The bytes that a type's setter leaves alone are zero, whatever lay there before.
SYMBOLS: padded widened ;
<<
<c-type> 8 >>size 8 >>align [ alien-unsigned-4 ] >>getter [ set-alien-unsigned-4 ] >>setter
\ padded typedef
uint lookup-c-type clone 8 >>size 8 >>align \ widened typedef
>>
SPECIALIZED-ARRAYS: padded widened ;

:: byte-total ( exemplar -- n )
    minor-gc 20,000 [ drop 255 ] B{ } map-integers-as drop minor-gc
    100 [ drop 1 ] exemplar map-integers-as underlying>> sum ;

{ { 100 100 100 100 } } [
    { padded-array{ } widened-array{ } } dup append [ byte-total ] map
] unit-test

! A long byte array starts on a cache line, and keeps its bytes as it moves from one to another.
FUNCTION-ALIAS: address-of size_t memset ( void* bytes, int value, size_t count )
: line-offset ( bytes -- n ) 0 0 address-of 64 mod ;
: numbered ( n -- bytes ) [ 251 mod ] B{ } map-integers-as ;
: odd-lengths ( -- seq ) 513 900 13 <range> ;

! Only a compaction may lose its place, and stress can bring one at any time.
{ t t } [
    "compactions" counter-value
    odd-lengths [ [ numbered ] keep 1array 2array ] map minor-gc
    [ [ first2 first numbered = ] all? ] [ [ first line-offset zero? ] all? ] bi
    rot "compactions" counter-value < or
] unit-test
