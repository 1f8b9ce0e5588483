! Classes of a program's own, which define the least that each protocol asks for.
USING: accessors arrays assocs bit-arrays grouping growable hashtables kernel lists lists.lazy make
math math.order math.statistics math.vectors random sequences
sequences.private sorting splitting strings tools.test vectors ;
QUALIFIED: sets
IN: library.protocols-tests

! A view that starts anywhere and wraps around
TUPLE: ring { seq read-only } start ;
INSTANCE: ring wrapped-sequence
M: ring virtual@ [ start>> + ] [ seq>> ] bi [ length rem ] keep ;

{ "cdab" "badc" } [ "abcd" 2 ring boa [ >string ] [ reverse ] bi ] unit-test
{ { "cd" "b" } } [ "abcd" 2 ring boa "a" split ] unit-test
{ { 9 2 8 } } [ { 8 9 } 0 { 1 2 3 } clone [ 2 ring boa copy ] keep ] unit-test
{ "cdab!" 2 } [ "abcd" 2 ring boa [ "!" append ] [ "ab" subseq-index ] bi ] unit-test

! Two sequences joined without a copy
TUPLE: rope left right ;
INSTANCE: rope virtual-sequence
M: rope length [ left>> length ] [ right>> length ] bi + ;
M: rope virtual-exemplar left>> ;
M: rope virtual@ 2dup left>> length < [ left>> ] [ [ left>> length - ] [ right>> ] bi ] if ;

{ "bcd" } [ 1 4 "ab" "cde" rope boa subseq ] unit-test
{ "bcd" } [ 1 4 "ab" "cde" rope boa <slice> >string ] unit-test
{ { "abc" "de" } } [ "ab" "cde" rope boa 3 group ] unit-test
{ { 1 2 3 } } [ { 3 } { 2 1 } rope boa sort ] unit-test

! Only the checked accessors, and a constructor
TUPLE: doubled cells ;
INSTANCE: doubled sequence
M: doubled length cells>> length ;
M: doubled nth cells>> nth 2/ ;
M: doubled set-nth [ 2 * ] 2dip cells>> set-nth ;
M: doubled new-sequence drop 0 <array> doubled boa ;
M: doubled like over doubled? [ drop ] [ [ dup length ] dip new-sequence [ 0 swap copy ] keep ] if ;

{ T{ doubled f { 4 8 } } } [ T{ doubled f { 2 4 } } dup v+ ] unit-test
{ T{ doubled f { 2 } } } [ T{ doubled f { 2 4 } } [ odd? ] filter ] unit-test
{ T{ doubled f { 2 6 } } } [ T{ doubled f { 2 } } 3 suffix ] unit-test

! A growable sequence over a bit array
TUPLE: flags { underlying bit-array } { length array-capacity } ;
INSTANCE: flags growable
M: flags contract 2drop ;

{ ?{ t f f t } } [ flags new t suffix! t 3 pick set-nth >bit-array ] unit-test
{ 40 t } [ flags new 40 t <repetition> append! [ length ] [ pop ] bi ] unit-test

! An assoc kept as a sorted list
TUPLE: sorted-table pairs ;
INSTANCE: sorted-table assoc
: <sorted-table> ( -- table ) { } sorted-table boa ;
M: sorted-table at* pairs>> at* ;
M: sorted-table >alist pairs>> ;
M: sorted-table assoc-size pairs>> length ;
M: sorted-table delete-at [ [ first = ] with reject ] change-pairs drop ;
M: sorted-table new-assoc 2drop <sorted-table> ;
M: sorted-table assoc-like over sorted-table? [ drop ] [ assoc-clone-like ] if ;

M:: sorted-table set-at ( value key table -- )
    key table delete-at table [ key value 2array suffix sort-keys ] change-pairs drop ;

: sample-table ( -- table ) H{ { 2 "b" } { 1 "a" } } <sorted-table> assoc-like ;

{ { 1 2 } { "a" "b" } } [ sample-table unzip ] unit-test
{ { -2 -1 } } [ sample-table [ neg ] map-keys keys ] unit-test
{ { 0 1 2 } } [ sample-table { { 0 "z" } } assoc-union keys ] unit-test
{ { 2 } 1 } [ sample-table [ drop even? ] assoc-filter! keys "a" sample-table value-at ] unit-test
{ { { 97 2 } { 98 1 } } } [ <sorted-table> "aba" histogram! >alist ] unit-test
{ { { 1 5 } } } [ [ 2 1 ,+ 3 1 ,+ ] <sorted-table> make >alist ] unit-test
{ t } [ sample-table H{ { 1 "a" } { 2 "b" } } assoc= ] unit-test

! A set of small integers
TUPLE: mask-set { bits integer } ;
INSTANCE: mask-set sets:set
M: mask-set sets:in? bits>> swap bit? ;
M: mask-set sets:adjoin [ swap 2^ bitor ] change-bits drop ;
M: mask-set sets:delete [ swap 2^ bitnot bitand ] change-bits drop ;
M: mask-set sets:members bits>> [ bit-length <iota> ] keep '[ _ swap bit? ] { } filter-as ;
M: mask-set sets:set-like drop sets:members mask-set new [ sets:adjoin-all ] keep ;

{ T{ mask-set f 7 } } [ { 0 } T{ mask-set f 6 } sets:union ] unit-test
{ { 2 } 2 } [ T{ mask-set f 6 } [ { 1 } sets:diff ] [ sets:cardinality ] bi ] unit-test
{ t f } [ T{ mask-set f 6 } [ HS{ 1 2 } sets:set= ] [ { 5 } sets:intersects? ] bi ] unit-test
{ t } [ 6 mask-set boa dup sets:clear-set sets:null? ] unit-test

! An endless list
TUPLE: powers n ;
INSTANCE: powers list
M: powers car n>> ;
M: powers cdr n>> 2 * powers boa ;

{ { 2 3 5 } 1024 } [ 1 powers boa [ [ 1 + ] lmap-lazy 3 ltake list>array ] [ 10 swap lnth ] bi ] unit-test

! A generator whose draws are known
TUPLE: fixed-draws draws ;
M: fixed-draws random-32* draws>> pop ;

: with-draws ( draws quot -- ) [ reverse >vector fixed-draws boa ] dip with-random ; inline

{ 5 9 } [ { 0x80000001 0xffffffff } [ 10 random 10 random ] with-draws ] unit-test
{ 2 } [ { 0 0xc0000000 } [ 3 random ] with-draws ] unit-test
{ 0x8000000000 } [ { 0x80000000 1 } [ 40 2^ random ] with-draws ] unit-test
{ 0x78 0.75 } [ { 0x12345678 0 0xc0000000 } [ 8 random-bits random-unit ] with-draws ] unit-test
{ t } [ { 0xffffffff 0xffffffff } [ random-unit 1 < ] with-draws ] unit-test

! An order of its own
TUPLE: version parts ;
M: version <=> [ parts>> ] compare ;

{ { 1 10 } { 1 2 } } [
    { { 1 2 } { 1 10 } { 1 9 } } [ version boa ] map [ maximum ] [ sort first ] bi [ parts>> ] bi@
] unit-test
