! Dataflow, conditionals and loops. The most used ones work on the retain stack directly, since
! each level of inlining costs compile time.
IN: kernel

: dip ( x quot -- x ) swap >r call r> ; inline
: 2dip ( x y quot -- x y ) swap >r swap >r call r> r> ; inline
: 3dip ( x y z quot -- x y z ) swap >r swap >r swap >r call r> r> r> ; inline
: 4dip ( w x y z quot -- w x y z ) swap >r 3dip r> ; inline
: keep ( ..a x quot: ( ..a x -- ..b ) -- ..b x ) over >r call r> ; inline
: 2keep ( ..a x y quot: ( ..a x y -- ..b ) -- ..b x y ) over >r pick >r call r> r> ; inline

: 3keep ( ..a x y z quot: ( ..a x y z -- ..b ) -- ..b x y z )
    over >r pick >r reach >r call r> r> r> ; inline

: 4keep ( ..a w x y z quot: ( ..a w x y z -- ..b ) -- ..b w x y z ) >r 4dup r> 4dip ; inline
: keepd ( ..a x y quot: ( ..a x y -- ..b ) -- ..b x ) pick >r call r> ; inline
: keepdd ( ..a x y z quot: ( ..a x y z -- ..b ) -- ..b x ) reach >r call r> ; inline
: 2keepd ( ..a x y z quot: ( ..a x y z -- ..b ) -- ..b x y ) pick >r reach >r call r> r> ; inline

: prepose ( quot1 quot2 -- composed ) swap compose ; inline
: 2curry ( obj1 obj2 quot -- curried ) curry curry ; inline
: 3curry ( obj1 obj2 obj3 quot -- curried ) curry curry curry ; inline
: with ( param obj quot -- obj curried ) swapd [ swapd call ] curry curry ; inline
: 2with ( param1 param2 obj quot -- obj curried ) with with ; inline
: withd ( param obj quot -- obj curried ) swapd [ -rotd call ] curry curry ; inline

: bi ( x p q -- ) >r over >r call r> r> call ; inline
: tri ( x p q r -- ) >r >r over >r call r> r> over >r call r> r> call ; inline
: 2bi ( x y p q -- ) >r 2keep r> call ; inline
: 2tri ( x y p q r -- ) >r >r 2keep r> 2keep r> call ; inline
: 3bi ( x y z p q -- ) >r 3keep r> call ; inline
: 3tri ( x y z p q r -- ) >r >r 3keep r> 3keep r> call ; inline
: bi* ( x y p q -- ) >r swap >r call r> r> call ; inline
: tri* ( x y z p q r -- ) >r rot >r bi* r> r> call ; inline
: 2bi* ( w x y z p q -- ) >r 2dip r> call ; inline
: 2tri* ( u v w x y z p q r -- ) >r >r 4dip r> 2dip r> call ; inline
: bi@ ( x y quot -- ) dup bi* ; inline
: tri@ ( x y z quot -- ) dup dup tri* ; inline
: 2bi@ ( w x y z quot -- ) dup 2bi* ; inline
: 2tri@ ( u v w x y z quot -- ) dup dup 2tri* ; inline
:: bi-curry ( x p q -- p' q' ) x p curry x q curry ; inline
:: tri-curry ( x p q r -- p' q' r' ) x p curry x q curry x r curry ; inline
:: bi-curry* ( x y p q -- p' q' ) x p curry y q curry ; inline
:: tri-curry* ( x y z p q r -- p' q' r' ) x p curry y q curry z r curry ; inline
: bi-curry@ ( x y q -- p' q' ) dup bi-curry* ; inline
: tri-curry@ ( x y z q -- p' q' r' ) dup dup tri-curry* ; inline

UNION: boolean t POSTPONE: f ;

: ? ( ? true false -- true/false ) rot [ drop ] [ nip ] if ; inline
: not ( obj -- ? ) [ f ] [ t ] if ; inline
: >boolean ( obj -- ? ) [ t ] [ f ] if ; inline
: and ( obj1 obj2 -- obj2/f ) swap [ ] [ drop f ] if ; inline
: or ( obj1 obj2 -- obj1/obj2 ) over [ drop ] [ nip ] if ; inline
: xor ( obj1 obj2 -- obj1/obj2/f ) over [ [ drop f ] [ ] if ] [ nip ] if ; inline
: and* ( obj1 obj2 -- obj1/f ) swap and ; inline
: or* ( obj1 obj2 -- obj2/obj1 ) swap or ; inline
: or? ( obj1 obj2 -- obj2/obj1 second? ) dup [ nip t ] [ ] if ; inline
: negate ( quot -- quot' ) [ not ] compose ; inline

: when ( ..a ? true: ( ..a -- ..a ) -- ..a ) [ ] if ; inline
: unless ( ..a ? false: ( ..a -- ..a ) -- ..a ) [ ] swap if ; inline

: if* ( ..a ? true: ( ..a ? -- ..b ) false: ( ..a -- ..b ) -- ..b )
    pick [ drop call ] [ nip nip call ] if ; inline

: when* ( ..a ? true: ( ..a ? -- ..a ) -- ..a ) over [ call ] [ 2drop ] if ; inline
: unless* ( ..a ? false: ( ..a -- ..a x ) -- ..a x ) over [ drop ] [ nip call ] if ; inline
: ?call ( ..a obj/f quot: ( ..a obj -- ..a obj' ) -- ..a obj'/f ) over [ call ] [ drop ] if ; inline

:: ?if ( ..a default cond: ( default -- new/f ) true: ( ..a new -- ..b )
         false: ( ..a default -- ..b ) -- ..b )
    default cond call dup [ true call ] [ drop default false call ] if ; inline

: ?when ( ..a default cond: ( ..a default -- ..a new/f ) true: ( ..a new -- ..a x )
          -- ..a default/x )
    [ ] ?if ; inline

: ?unless ( ..a default cond: ( ..a default -- ..a new/f ) false: ( ..a default -- ..a x )
            -- ..a default/x )
    [ ] swap ?if ; inline

: transmute ( old quot: ( old -- new/f ) -- new/old ) keep or ; inline

: 1check ( ..a x quot: ( ..a x -- ..b ? ) -- ..b x ? ) keep swap ; inline
: 2check ( ..a x y quot: ( ..a x y -- ..b ? ) -- ..b x y ? ) 2keep rot ; inline
: 3check ( ..a x y z quot: ( ..a x y z -- ..b ? ) -- ..b x y z ? ) 3keep roll ; inline
: 1guard ( ..a x quot: ( ..a x -- ..b ? ) -- ..b x/f ) keep and ; inline
: 2guard ( ..a x y quot: ( ..a x y -- ..b ? ) -- ..b x/f y/f ) 2check [ 2drop f f ] unless ; inline

: 3guard ( ..a x y z quot: ( ..a x y z -- ..b ? ) -- ..b x/f y/f z/f )
    3check [ 3drop f f f ] unless ; inline

: 1if ( ..a x pred: ( ..a x -- ..b x ? ) true: ( ..b x -- ..c ) false: ( ..b x -- ..c ) -- ..c )
    >r >r 1check r> r> if ; inline

: 2if ( ..a x y pred: ( ..a x y -- ..b x y ? ) true: ( ..b x y -- ..c ) false: ( ..b x y -- ..c )
        -- ..c )
    >r >r 2check r> r> if ; inline

: 3if ( ..a x y z pred: ( ..a x y z -- ..b x y z ? ) true: ( ..b x y z -- ..c )
        false: ( ..b x y z -- ..c ) -- ..c )
    >r >r 3check r> r> if ; inline

: 1when ( ..a x pred: ( ..a x -- ..b ? ) true: ( ..b x -- ..b x ) -- ..b x )
    >r 1check r> when ; inline

: 2when ( ..a x y pred: ( ..a x y -- ..b ? ) true: ( ..b x y -- ..b x y ) -- ..b x y )
    >r 2check r> when ; inline

: 3when ( ..a x y z pred: ( ..a x y z -- ..b ? ) true: ( ..b x y z -- ..b x y z ) -- ..b x y x )
    >r 3check r> when ; inline

: 1unless ( ..a x pred: ( ..a x -- ..b ? ) false: ( ..b x -- ..b x ) -- ..b x )
    >r 1check r> unless ; inline

: 2unless ( ..a x y pred: ( ..a x y -- ..b ? ) false: ( ..b x y -- ..b x y ) -- ..b x y )
    >r 2check r> unless ; inline

: 3unless ( ..a x y z pred: ( ..a x y z -- ..b ? ) false: ( ..b x y z -- ..c x y z ) -- ..b x y z )
    >r 3check r> unless ; inline

: both? ( x y quot -- ? ) bi@ and ; inline
: either? ( x y quot -- ? ) bi@ or ; inline
: same? ( x y quot -- ? ) bi@ = ; inline
: most ( x y quot -- z ) 2keep ? ; inline

:: loop ( ... pred: ( ... -- ... ? ) -- ... ) pred call [ pred loop ] when ; inline recursive

! These loop from the body on, since only there is the stack as high at each turn as at the end.
:: while ( ..a pred: ( ..a -- ..b ? ) body: ( ..b -- ..a ) -- ..b )
    pred call [ [ body call pred call ] loop ] when ; inline

:: until ( ..a pred: ( ..a -- ..b ? ) body: ( ..b -- ..a ) -- ..b )
    pred call [ [ body call pred call not ] loop ] unless ; inline

:: while* ( ..a pred: ( ..a -- ..b ? ) body: ( ..b ? -- ..a ) -- ..b )
    [ pred call dup ] body while drop ; inline

:: until* ( ..a pred: ( ..a -- ..b ? ) body: ( ..b -- ..a ) -- ..b ? )
    [ pred call dup ] [ drop body call ] until ; inline

:: do ( pred body -- pred body ) body call pred body ; inline

! Comes first, since a generic word must exist before its methods.
GENERIC: equal? ( obj1 obj2 -- ? )
GENERIC: hashcode* ( depth obj -- code )
GENERIC: clone ( obj -- cloned )

PART: control

M: object equal? 2drop f ; inline
M: object hashcode* 2drop 0 ; inline
M: object clone ; inline

: hashcode ( obj -- code ) 3 swap hashcode* ; inline

M: f hashcode* 2drop 0x5bd1e995 ; inline

TUPLE: identity-tuple ;

M: identity-tuple equal? 2drop f ; inline
M: identity-tuple hashcode* nip identity-hashcode ; inline

: <wrapper> ( obj -- wrapper ) wrapper (boa) ;

M: wrapper equal? over wrapper? [ [ wrapped>> ] same? ] [ 2drop f ] if ;
M: wrapper hashcode* wrapped>> hashcode* ;

: throw ( error -- * ) (throw) ; inline

ERROR: assert got expect ;

: assert= ( a b -- ) 2dup = [ 2drop ] [ assert ] if ;

! Three elements a frame, outermost first: the word, its definition and the line.
: callstack>array ( callstack -- array )
    (callstack-frames) reverse [ first3 nip over 2 (word-slot) swap 3array ] map { } concat-as ;

<PRIVATE

! The JIT sees the types of values by itself.
: declare ( spec -- ) drop ; inline

! Takes apart a literal that holds locals or holes; quot rebuilds it from the array of parts.
GENERIC: literal>parts ( tuple -- parts quot )

PRIVATE>
