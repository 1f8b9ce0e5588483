IN: math.ratios

ERROR: division-by-zero x ;

: 2>fraction ( a/b c/d -- a c b d ) [ >fraction ] bi@ swapd ; inline

<PRIVATE

! The inputs are in lowest terms, and b is positive.
: lowest-terms>number ( a b -- a/b ) dup 1 eq? [ drop ] [ ratio (boa) ] if ; inline

! Two integers with the same quotient and order as x and y.
: cross-multiply ( x y -- a b ) 2>fraction swap [ swapd * swap ] dip * ;

:: integer/ ( x y -- z )
    x y nonzero integer-gcd y 0 < [ neg ] when :> g
    x g /i y g /i lowest-terms>number ;

! Takes the gcd of the denominators first, so that no gcd has two large inputs unless both
! denominators are large (Knuth, Seminumerical Algorithms, 4.5.1).
:: ratio+ ( x y -- z )
    x y 2>fraction :> ( a c b d )
    b d integer-gcd :> g
    g 1 eq? [ a d * c b * + b d * ] [
        b g /i :> b/g
        a d g /i * c b/g * + :> top
        top g integer-gcd :> h
        h 1 eq? [ top b/g d * ] [ top h /i b/g d h /i * ] if
    ] if lowest-terms>number ;

:: ratio* ( x y -- z )
    x y 2>fraction :> ( a c b d )
    a d integer-gcd :> g
    c b integer-gcd :> h
    a g /i c h /i * b h /i d g /i * lowest-terms>number ;

: ratio/ ( x y -- z )
    nonzero >fraction swap dup 0 < [ [ neg ] bi@ ] when 0 + lowest-terms>number ratio* ;

PRIVATE>

M: ratio numerator numerator>> ; inline
M: ratio denominator denominator>> ; inline
M: ratio >fraction [ numerator>> ] [ denominator>> ] bi ; inline
M: ratio >integer >fraction /i ;
M: ratio >fixnum >integer >fixnum ;
M: ratio >bignum >integer >bignum ;
M: ratio >float >fraction /f ; inline
M: ratio hashcode* nip >fraction [ hashcode ] bi@ mix-hash ;
M: ratio equal? over ratio? [ 2>fraction = [ = ] dip and ] [ 2drop f ] if ;
