USING: accessors arrays assocs binary-search bit-arrays byte-arrays byte-vectors combinators grouping
kernel make math math.order ranges sbufs sequences sequences.deep sequences.private
sequences.product sorting splitting splitting.monotonic strings tools.test vectors ;
IN: library.sequences-tests

! The same elements in each kind of sequence must give the same answers.
: kinds ( seq -- seqs )
    {
        [ >array ] [ >vector ] [ >string ] [ >sbuf ] [ >byte-array ] [ >byte-vector ] [ [ ] like ]
        [ reverse <reversed> ] [ 0 prefix rest-slice ] [ >vector 0 suffix but-last-slice ]
    } [ call( seq -- seq' ) ] with map ;

: plain ( obj -- obj' ) dup sequence? over and [ [ plain ] { } map-as ] when ;

: for-each-kind ( seq quot -- result )
    [ kinds ] dip '[ _ call( seq -- result ) plain ] map dup all-equal? [ first ] when ;

{ { 3 2 1 } } [ { 1 2 3 } [ reverse ] for-each-kind ] unit-test
{ { 1 2 3 1 2 3 } } [ { 1 2 3 } [ dup append ] for-each-kind ] unit-test
{ { 0 1 2 3 4 } } [ { 1 2 3 } [ 0 prefix 4 suffix ] for-each-kind ] unit-test
{ { { 1 } { 2 3 } } } [ { 1 2 3 } [ 1 cut 2array ] for-each-kind ] unit-test
{ { 1 9 2 3 } } [ { 1 2 3 } [ 9 1 rot insert-nth ] for-each-kind ] unit-test
{ { 1 3 } } [ { 1 2 3 } [ 1 swap remove-nth ] for-each-kind ] unit-test
{ { 1 8 9 3 } } [ { 1 2 3 } [ [ { 8 9 } 1 2 ] dip replace-slice ] for-each-kind ] unit-test
{ { 7 1 2 7 } } [ { 1 2 } [ 3 7 pad-head 4 7 pad-tail ] for-each-kind ] unit-test
{ { 2 } } [ { 1 2 1 1 } [ [ odd? ] trim ] for-each-kind ] unit-test
{ { { 1 } { 2 } { } } } [ { 1 0 2 0 } [ { 0 } split ] for-each-kind ] unit-test
{ { 1 7 7 2 } } [ { 1 0 2 } [ { 0 } { 7 7 } replace ] for-each-kind ] unit-test
{ { { 1 2 } { 3 } } } [ { 1 2 3 } [ 2 group ] for-each-kind ] unit-test
{ { { 1 2 } { 2 3 } } } [ { 1 2 3 } [ 2 clump ] for-each-kind ] unit-test
{ { 1 2 3 } } [ { 3 1 2 } [ sort ] for-each-kind ] unit-test
{ { 1 2 0 1 2 } } [ { 1 2 } [ dup 2array { 0 } join ] for-each-kind ] unit-test
{ { 1 3 6 } } [ { 1 2 3 } [ 0 [ + ] accumulate* ] for-each-kind ] unit-test
{ { { 1 3 } { 2 } } } [ { 1 2 3 } [ [ odd? ] partition 2array ] for-each-kind ] unit-test
{ { 3 1 } } [ { 1 2 3 } [ { 2 0 } swap nths ] for-each-kind ] unit-test
{ { 6 6 1 3 } } [ { 1 2 3 } [ { [ sum ] [ product ] [ minimum ] [ maximum ] } cleave 4array ] for-each-kind ] unit-test
{ 1 } [ { 1 2 3 } [ { 2 3 } subseq-index ] for-each-kind ] unit-test
{ +lt+ } [ { 1 2 3 } [ { 1 3 } <=> ] for-each-kind ] unit-test
{ { } } [ { } [ [ 1 + ] map dup append reverse ] for-each-kind ] unit-test

! Searching
{ 2 f } [ 1 1 { 1 0 1 } index-from 1 3 { 1 0 1 } index-from ] unit-test
{ 0 } [ 1 1 { 1 0 1 } last-index-from ] unit-test
{ f f } [ 9 { 1 2 } [ ] find-last-from ] unit-test
{ 1 1 } [ { 5 1 2 } [ = ] find-index ] unit-test
{ 2 2 } [ 2 { 5 1 2 } [ = ] find-index-from ] unit-test
{ 16 4 f f } [ { 2 4 5 } [ [ even? ] [ sq ] bi and ] map-find-last { 1 } [ drop f ] map-find ] unit-test
{ 2 4 f f } [ { 1 2 } { 3 4 } [ * 8 = ] cartesian-find { 1 } { 2 } [ = ] cartesian-find ] unit-test
{ 3 3 } [ 2 "abab" "b" subseq-index-from "b" "abab" 2 subseq-start-from ] unit-test
{ t f } [ 1 "abc" "bc" subseq-starts-at? 2 "abc" "cd" subseq-starts-at? ] unit-test
{ "c" "d" } [ "abc" "abd" drop-prefix [ >string ] bi@ ] unit-test
{ t f } [ { 1 2 } { 3 2 } [ = ] 2any? { 1 2 } [ even? ] none? ] unit-test
{ "a" "ccc" } [ { "bb" "a" "ccc" "d" } [ [ length ] minimum-by ] [ [ length ] maximum-by ] bi ] unit-test
[ { } minimum ] must-fail
{ 1 3 } [ { 1 3 5 } [ 4 >=< ] search ] unit-test
{ f t 2 } [ 4 { 1 3 5 } sorted-member? 5 { 1 3 5 } sorted-member? 5 { 1 3 5 } sorted-index ] unit-test
{ f } [ 1 { } sorted-index ] unit-test

! Combinators see the stack under their inputs.
{ 10 { 11 12 } } [ 10 { 1 2 } [ over + ] map ] unit-test
{ 10 23 } [ 10 { 1 2 } [ over + ] map-sum ] unit-test
{ 1 1 } [ 1 { 1 2 } [ over = ] count ] unit-test
{ 1 { 1 } } [ 1 { 1 2 } [ over = ] filter ] unit-test
{ 10 23 } [ 10 { 1 2 } [ over + ] [ + ] map-reduce ] unit-test
{ 2 2 } [ 2 { 1 2 3 } [ over - abs ] minimum-by ] unit-test
{ "a,b" } [ [ { "a" "b" } [ "," % ] [ % ] interleave ] "" make ] unit-test
{ 5 } [ 0 { 1 2 3 } [ + ] 1 each-from ] unit-test
{ 8 } [ { 1 2 3 } 0 [ * + ] reduce-index ] unit-test
{ { 111 222 } } [ { 1 2 } { 10 20 } { 100 200 300 } [ + + ] 3map ] unit-test
{ V{ 1 3 } V{ 2 } } [ { 1 2 3 } [ odd? ] 2selector [ each ] 2dip ] unit-test
{ 10 } [ { 1 2 3 4 } 0 [ + ] binary-reduce ] unit-test

! Mutation
{ V{ 1 4 } } [ 1 3 V{ 1 2 3 4 } clone [ delete-slice ] keep ] unit-test
{ V{ 1 2 1 2 } } [ V{ 1 2 } clone dup dup push-all ] unit-test
{ V{ 3 2 3 } } [ 0 2 V{ 1 2 3 } clone [ move ] keep ] unit-test
{ V{ 1 0 0 } } [ V{ 1 2 3 } clone 1 over set-length 3 over set-length ] unit-test
{ SBUF" a\0" } [ SBUF" ab" clone dup pop* 2 over lengthen ] unit-test
{ { 1 } } [ 9 1 { 1 } clone [ ?set-nth ] keep ] unit-test
{ { 1 1 2 3 } } [ { 1 2 3 4 } clone [ 3 head-slice 1 ] keep [ copy ] keep ] unit-test
{ V{ "a" } } [ "a" dup clone [ 2array >vector ] keep swap remove-eq! ] unit-test
[ -1 <vector> ] must-fail
[ -1 V{ } clone set-length ] must-fail
[ 0 V{ } clone remove-nth! ] must-fail
[ 1 0 [ 1 ] set-nth ] [ immutable? ] must-fail-with
[ "x" SBUF" " clone push ] must-fail
[ 1/2 { 1 2 } nth ] must-fail
[ 100 2^ { 1 2 } nth ] [ bounds-error? ] must-fail-with
[ 100 2^ f <array> ] must-fail
[ { 1 2 } { 1 } assert-sequence= ] must-fail
{ { 1 2 0 } "a" B{ 1 0 } } [ 3 { 1 2 } resize-array 1 "ab" resize-string 2 B{ 1 } resize-byte-array ] unit-test

! Views
{ { { 1 2 } { 2 3 } { 3 1 } } } [ { 1 2 3 } 2 circular-clump ] unit-test
{ { 8 9 3 } } [ { 8 9 } 0 { 1 2 3 } clone [ 2 <groups> set-nth ] keep ] unit-test
{ { 1 2 3 } { 1 2 } } [ 1 ..= 3 >array 1 ..< 3 >array ] unit-test
{ { 2 } 0 } [ 1 3 (a..b) >array 1 1 (a..b) length ] unit-test
{ { 0 1/3 2/3 1 } } [ 0 1 1/3 <range> >array ] unit-test
{ 5000000050000000 0 } [ 100000000 [1..b] sum 1 0 1 <range> sum ] unit-test
{ { { 1 3 } { 1 4 } { 2 3 } { 2 4 } } } [ { { 1 2 } { 3 4 } } [ ] product-map ] unit-test
{ { 2 3 } 0 } [ { { 1 2 } { 3 4 } } [ product 6 = ] product-find { { 1 } { } } <product-sequence> length ] unit-test

! Splitting
{ { "a" "bc" "" } } [ "abc" { 1 3 } split-indices ] unit-test
{ { "" "a" "b" } } [ "::a::b" "::" split-subseq ] unit-test
{ "a" "b c" } [ "a b c" [ CHAR: \s = ] split1-when ] unit-test
{ "a.b" "c" } [ "a.b.c" "." split1-last-slice [ >string ] bi@ ] unit-test
{ { { 1 2 3 } { 3 1 } { 1 1 } } } [ { 1 2 3 1 1 } trends [ >array ] map ] unit-test
{ { } { "aa" "b" } } [ { } [ = ] monotonic-split "aab" [ = ] monotonic-split ] unit-test

! Nested sequences
{ { 1 2 "ab" 3 } } [ { 1 { 2 { "ab" } } V{ 3 } } flatten ] unit-test
{ { 2 { 3 { 4 } } } } [ { 1 { 2 { 3 } } } [ dup number? [ 1 + ] when ] deep-map ] unit-test
{ { 2 } 2 f } [ { 1 { 2 } } [ [ 2 = ] deep-filter ] [ [ 2 = ] deep-find ] [ [ 3 = ] deep-any? ] tri ] unit-test
{ 6 } [ { 1 { 2 { 3 } } } 0 [ dup number? [ + ] [ drop ] if ] deep-reduce ] unit-test

! Sorting, past the lengths at which it changes its method
: scrambled ( n -- seq ) [ 7919 * 10007 mod 5000 - ] map-integers ;
{ t } [ { 0 1 2 9 200 6000 } [ scrambled [ sort ] [ [ <=> ] sort-with ] bi = ] all? ] unit-test
{ t } [ 6000 scrambled [ [ 10 rem ] sort-by ] [ [ [ 10 rem ] compare ] sort-with ] bi = ] unit-test
{ t } [ 300 scrambled 59 2^ 1 - suffix 59 2^ neg suffix sort [ <= ] monotonic? ] unit-test
{ { { 2 9 } { 1 8 } } } [ H{ { 1 8 } { 2 9 } } inv-sort-values ] unit-test

! Bit arrays
{ ?{ t f t } 5 } [ 5 integer>bit-array dup bit-array>integer ] unit-test
{ ?{ f t } } [ ?{ t f } [ not ] map ] unit-test
{ 511 0 } [ 9 <bit-array> dup set-bits dup bit-array>integer swap dup clear-bits bit-array>integer ] unit-test
{ ?{ t f f } ?{ t } } [ 3 ?{ t } resize 1 ?{ t t } resize ] unit-test
{ ?{ t t f } } [ ?{ t } { 1 f } append ] unit-test
[ -1 <bit-array> ] must-fail
[ 8 8 <bit-array> nth ] [ bounds-error? ] must-fail-with

! Growth fills with zeros, as in Factor.
{ V{ 1 0 0 9 } } [ 9 3 V{ 1 } clone [ set-nth ] keep ] unit-test
{ 2 2 2 } [ { 1 2 } "ab" B{ 1 2 } [ length>> ] tri@ ] unit-test
{ t f } [ 10 array-capacity? 58 2^ array-capacity? ] unit-test
{ { "a" "b" } } [ SBUF" a\r\nb" split-lines ] unit-test
{ 4 f f } [ 4 "abab" "" subseq-index-from 5 "abab" "" subseq-index-from "a" "ab" subseq-index ] unit-test
{ { 1 3 } } [ { 1 2 } clone dup [ 1 + ] change-last ] unit-test
{ 2 10 0 } [ 10 1 -4 <range> [ minimum ] [ maximum ] bi 100 2^ <iota> minimum ] unit-test
[ 0 <iota> maximum ] must-fail
