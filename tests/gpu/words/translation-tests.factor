! What needs no GPU and no compiler: the CUDA that quotations become, and what is refused.
USING: accessors arrays assocs combinators continuations eval gpu gpu.quotations gpu.types io
io.pathnames kernel math math.functions math.parser memory namespaces prettyprint quotations random sequences
splitting strings tools.test ;
IN: gpu.translation.tests

: source ( quot -- string ) { float32 } kernel-source ;
: refusal ( quot -- error ) [ source drop f ] [ nip ] recover ;
: refused-for? ( quot reason -- ? ) [ refusal reason>> ] dip subseq-of? ;

: halve ( x -- y )
    0.5 * ;

: shout ( x -- x )
    "hello" print ;

:: factorial ( n -- n! )
    n 1 < [ 1 ] [ n 1 - factorial n * ] if ;

! Each statement leads back to its word and line, and a literal has the array's precision.
{ t } [
    [ halve ] source split-lines dup [ "x0 * 0.5f;" tail? ] find drop 1 - swap nth
    [ "#line 12 \"" head? ] [ "translation-tests.factor\"  // gpu.translation.tests:halve" tail? ] bi and
] unit-test

{ t } [ [ halve ] { float64 } kernel-source "x0 * 0.5;" subseq-of? ] unit-test
{ t } [ [ halve ] source "gmap_halve_" subseq-of? ] unit-test
{ t } [ [ sq ] { } kernel-source "map_quotation(i, " subseq-of? ] unit-test

! The result's type follows from the arrays'.
: result-type ( quot types -- c-type )
    kernel-source "y = cf::convert<" split1 nip ">" split1 drop ;

{ "float" } [ [ + ] { int64 float32 } result-type ] unit-test
{ "double" } [ [ + ] { float32 float64 } result-type ] unit-test
{ "double" } [ [ 2 / ] { int32 } result-type ] unit-test
{ "int32_t" } [ [ 1 + ] { uint8 } result-type ] unit-test
{ "uint32_t" } [ [ 1 + ] { uint32 } result-type ] unit-test
{ "int64_t" } [ [ + ] { uint32 int32 } result-type ] unit-test
{ "int64_t" } [ [ >integer ] { float32 } result-type ] unit-test
{ "uint64_t" } [ [ 0xffffffffffffffff bitand ] { int8 } result-type ] unit-test
{ "uint64_t" } [ [ sq ] { uint32 } result-type ] unit-test
{ "int64_t" } [ [ 1 swap [ 3 * ] times ] { float32 } result-type ] unit-test
{ "int32_t" } [ [ dup 0 > [ 255 bitand ] [ drop 0 ] if ] { int32 } result-type ] unit-test
{ "int32_t" } [ [ 0 swap [ 1 + 255 bitand ] times ] { int32 } result-type ] unit-test
{ "int64_t" } [ [ 0 > 5,000,000,000 0 ? ] { int32 } result-type ] unit-test
{ "int64_t" } [ [| n | 0 n [ n + 255 bitand ] times dup sq * n + ] { int64 } result-type ] unit-test
{ "float" } [ [ 64 swap <array> 64 head sum ] { float32 } result-type ] unit-test
{ "bool" } [ [ 0 > ] { float16 } result-type ] unit-test
{ "complex64" } [ [ cis ] { float32 } result-type ] unit-test
{ "float" } [ [ abs ] { complex64 } result-type ] unit-test

! A curried number is an argument, even inside a tuple.
TUPLE: line slope offset ;
: on-line ( x line -- y ) [ slope>> * ] [ offset>> + ] bi ;

{ t } [ 2.5 7.0 [ '[ _ * ] source ] same? ] unit-test
{ f } [ 2.5 7 [ '[ _ * ] source ] same? ] unit-test
{ t } [ 1.0 2 line boa 3.0 4 line boa [ '[ _ on-line ] source ] same? ] unit-test

! Redefining a word, a constant, a method or a macro reaches the kernels that used it.
: inner ( x -- y ) 11 + ;
CONSTANT: amount 12
GENERIC: scaled ( x -- y )
M: real scaled 13 * ;
MACRO: spliced ( -- quot ) [ 14 - ] ;
: outer ( x -- y ) inner amount + scaled spliced ;

: after-redefining ( text -- source )
    "USING: math ; IN: gpu.translation.tests " prepend eval( -- ) gc [ outer ] source ;

{ t } [ "" after-redefining "11.0f" subseq-of? ] unit-test
{ t } [ ": inner ( x -- y ) 21 + ;" after-redefining "21.0f" subseq-of? ] unit-test
{ t } [ "CONSTANT: amount 22" after-redefining "22.0f" subseq-of? ] unit-test
{ t } [ "M: float scaled 23 * ;" after-redefining "23.0f" subseq-of? ] unit-test
{ t } [ "MACRO: spliced ( -- quot ) [ 24 - ] ;" after-redefining "24.0f" subseq-of? ] unit-test

! A refusal has the word, its line and the reason.
{ print "translation-tests.factor" 15 "it does input or output" t } [
    [ halve shout ] refusal
    { [ word>> ] [ path>> file-name ] [ line>> ] [ reason>> ] [ gpu-cannot-run? ] } cleave
] unit-test

{ t } [ [ shout ] refusal message>> "print cannot run on a GPU, in shout (" head? ] unit-test
{ factorial 18 } [ [ factorial ] refusal [ word>> ] [ line>> ] bi ] unit-test

SYMBOL: setting
TUPLE: link value next ;
: misdeclared ( x -- y ) dup ;

{ t } [ [ factorial ] "recursion is no loop" refused-for? ] unit-test
{ t } [ [ dup . ] "input or output" refused-for? ] unit-test
{ t } [ [ >integer 0 <array> length ] "allocates" refused-for? ] unit-test
{ t } [ [ V{ } clone [ push ] keep first ] "allocates" refused-for? ] unit-test
{ t } [ [ number>string length ] "allocates" refused-for? ] unit-test
{ t } [ [ "a" "b" append length + ] "allocates" refused-for? ] unit-test
{ t } [ [ f link boa ] "of the class link" refused-for? ] unit-test
{ t } [ [ f swap [ 1 swap link boa ] times value>> ] "at each turn" refused-for? ] unit-test
{ t } [ [ setting get call( x -- y ) ] "variable" refused-for? ] unit-test
{ t } [ [ dup call( x -- y ) ] "not a quotation" refused-for? ] unit-test
{ t } [ [ H{ { 1 2 } } at ] "hashtable" refused-for? ] unit-test
{ t } [ [ 6 random + ] "random" refused-for? ] unit-test
{ t } [ [ [ sq ] [ drop ] recover ] "catches errors" refused-for? ] unit-test
{ t } [ [ + ] "takes more values" refused-for? ] unit-test
{ t } [ [ dup ] "leaves 2 values" refused-for? ] unit-test
{ t } [ [ dup ] refusal message>> "the quotation cannot run" head? ] unit-test
{ t } [ [ dup 0 > [ dup ] when ] "different numbers of values" refused-for? ] unit-test
{ t } [ [ misdeclared ] "declared as" refused-for? ] unit-test
{ t } [ [ dup 0 > swap and ] "mixes numbers and truth values" refused-for? ] unit-test
{ t } [ [ 1 bitand ] "always throws no-math-method bitand" refused-for? ] unit-test
{ t } [ [ [ t ] loop ] "never returns" refused-for? ] unit-test
{ t } [ [ >integer 100 2^ + ] "more than 64 bits" refused-for? ] unit-test
{ t } [ B{ 1 2 } '[ >integer _ nth ] ">gpu" refused-for? ] unit-test
{ t } [ [let 0 :> total! [ dup total! ] ] "outside the kernel" refused-for? ] unit-test

! After the branch, a change to the tuple would have to show in one of two others.
{ t } [
    [| x | line new line new :> ( a b ) x 0 > a b ? x >>slope drop a slope>> ]
    "one of several objects" refused-for?
] unit-test

TUPLE: material < identity-tuple ;
CONSTANT: glass T{ material }

{ t } [ glass '[ drop _ glass eq? ] "identity" refused-for? ] unit-test
{ t } [ glass dup '[ drop _ _ = ] "identity" refused-for? ] unit-test

! Code with no lines still names the word, and not one that ran earlier.
{ print f } [ { halve "a" print } >quotation refusal [ word>> ] [ line>> ] bi ] unit-test

! A long quotation is not copied for each element of a vector.
{ t } [ 20 \ sin <array> >quotation { uint8 } kernel-source "kWidth = 1," subseq-of? ] unit-test

! The limits are met quickly.
{ t } [ [ sq ] 40 [ '[ _ dup bi@ ] [ dup ] prepose [ + ] compose >quotation ] times refusal gpu-error? ] unit-test
[ 2000 0 <array> '[ _ first + ] source ] [ message>> "over 1000 parts" subseq-of? ] must-fail-with
{ t } [ 300 0 <array> '[ _ first + ] "over 254 curried" refused-for? ] unit-test
[ [ ] 30 float32 <array> kernel-source ] [ message>> "limit of 23" subseq-of? ] must-fail-with
[ [ ] { 5 } kernel-source ] [ gpu-invalid-argument? ] must-fail-with
