! In a kernel, each of these runs in place of the built-in word of the same name; a method is named
! class=>generic. Inside its own definition, a substitute can still call the original.
USING: math.bitwise math.functions math.functions.private math.libm math.order math.private ;
IN: gpu.quotations.substitutes

<PRIVATE

! A kernel has one kind of integer.
: fixnum+fast ( x y -- z ) + ; inline
: fixnum-fast ( x y -- z ) - ; inline
: fixnum*fast ( x y -- z ) * ; inline
: fixnum-shift-fast ( x y -- z ) shift ; inline
: fixnum-bitand ( x y -- z ) bitand ; inline
: fixnum-bitor ( x y -- z ) bitor ; inline
: fixnum-bitxor ( x y -- z ) bitxor ; inline
: fixnum< ( x y -- ? ) < ; inline
: fixnum<= ( x y -- ? ) <= ; inline
: fixnum> ( x y -- ? ) > ; inline
: fixnum>= ( x y -- ? ) >= ; inline
: fixnum-min ( x y -- z ) min ; inline
: fixnum-max ( x y -- z ) max ; inline
:: fixnum-below? ( x y -- ? ) x 0 >= x y < and ; inline
: fixnum>float ( x -- y ) >float ; inline
: float>fixnum ( x -- y ) >integer ; inline
: integer>low-fixnum ( x -- y ) ; inline
: float-abs ( x -- y ) abs ; inline
: float=>round-to-even ( x -- y ) "nearbyint" math.libm.private:unary ; inline
: float=>fp-sign ( x -- ? ) 1.0 swap copysign 0 < ; inline

! The translator makes this a cast.
: (as-signed) ( x -- y ) 64 math.bitwise:>signed ;
:: >signed ( x n -- y ) x 64 n - shift (as-signed) n 64 - shift ; inline

! On the CPU, GMP does these.
: integer-gcd ( x y -- d ) [ dup zero? ] [ tuck mod ] until drop abs ; inline

:: lcm ( a b -- c )
    a b both-integers? [ a a b integer-gcd /i b * ] [ a b math:lcm ] if ; inline

! Newton's method, which falls to the root from above.
:: integer-square-root ( x -- y )
    x 2 < [ x ] [ x 2/ [ x over /i over + 2/ 2dup > ] [ nip ] while drop ] if ; inline

ERROR: modulus-over-62-bits modulus ;

! Where the product could overflow, this adds instead, and doubles.
:: times-mod ( x y m -- z )
    m 31 2^ < [ x y * m mod ] [
        m 62 2^ >= [ m modulus-over-62-bits ] when
        0 x y [ dup 0 > ] [| sum twice rest |
            rest odd? [ sum twice + m mod ] [ sum ] if twice 2 * m mod rest 2/
        ] while 2drop
    ] if ; inline

:: integer-power-mod ( x n m -- y )
    1 m mod x m mod n [ dup 0 > ] [| result square rest |
        rest odd? [ result square m times-mod ] [ result ] if square square m times-mod rest 2/
    ] while 2drop ; inline

! The test of Miller and Rabin, which the bases below make certain.
:: strong-probable-prime? ( base n -- ? )
    n 1 - 0 [ over even? ] [ [ 2/ ] [ 1 + ] bi* ] while :> ( odd-part halvings )
    base odd-part n integer-power-mod :> power!
    power 1 = halvings [ drop power n 1 - = power power n times-mod power! ] find-integer or ; inline

:: odd-prime? ( n -- ? )
    { 2 3 5 7 11 13 17 19 23 29 31 37 }
    [ dup n >= [ drop t ] [ n strong-probable-prime? ] if ] all? ; inline

! It divides before it multiplies, so no step is larger than the result.
:: nCk ( n k -- nCk )
    k 0 n between? [
        1 k n k - min [| result i |
            result i 1 + integer-gcd :> common
            result common /i n i - i 1 + common /i /i *
        ] each-integer
    ] [ 0 ] if ; inline

! Outside its domain a real function gives NaN. A complex result there would make all its results
! complex.
: real=>sqrt ( x -- y ) fsqrt ; inline
: real=>log ( x -- y ) flog ; inline
: real=>log10 ( x -- y ) flog10 ; inline
: real=>log1+ ( x -- y ) flog1+ ; inline
: asin ( x -- y ) dup real? [ fasin ] [ math.functions:asin ] if ; inline
: acos ( x -- y ) dup real? [ facos ] [ math.functions:acos ] if ; inline
: acosh ( x -- y ) dup real? [ facosh ] [ math.functions:acosh ] if ; inline
: atanh ( x -- y ) dup real? [ fatanh ] [ math.functions:atanh ] if ; inline

: complex-power ( x y -- z )
    2dup [ real? ] both? [ fpow ] [ math.functions.private:complex-power ] if ; inline

! The originals recurse by halves.
:: binary-reduce ( seq start quot: ( x y -- z ) -- value )
    seq empty? [ start ] [ seq [ ] quot map-reduce ] if ; inline

:: range-product ( low high -- n ) 1 low high [ 1 + * ] each-integer-from ; inline

: object=>sum ( seq -- n ) 0 [ + ] reduce ; inline

! The original counts down from n, in 64 bits. A counter that starts at 0 has 32, which is faster.
:: times ( ... n quot: ( ... -- ... ) -- ... ) n [ drop quot call ] each-integer ; inline

! Short arrays are appended and copied one element at a time.
: same-storage? ( seq1 seq2 -- ? ) 2drop f ; inline

! It reads from a copy, since the ranges may overlap. A kernel can write no array of over 64
! elements, so those need none.
:: copy-range ( src from dst to n -- )
    from src storage dup array? [ dup length 64 <= [ clone ] when ] when :> ( start source )
    n [| i | start i + source nth to i + dst set-nth ] each-integer ; inline

: gnth ( n table -- element ) nth ; inline

: table-shape ( table -- extents )
    dup gpu-table? [ [ inner>> table-shape ] [ length ] bi prefix ] [ drop { } ] if ;

: shape ( table -- extents ) table-shape ; inline
: grank ( table -- n ) table-shape length ; inline
: gcount ( table -- n ) table-shape product ; inline

PRIVATE>
