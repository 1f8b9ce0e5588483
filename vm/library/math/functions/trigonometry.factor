IN: math.functions

GENERIC: sin ( x -- y )
GENERIC: cos ( x -- y )
GENERIC: tan ( x -- y )
GENERIC: sinh ( x -- y )
GENERIC: cosh ( x -- y )
GENERIC: tanh ( x -- y )
GENERIC: atan ( x -- y )

M: real sin fsin ; inline
M: real cos fcos ; inline
M: real tan ftan ; inline
M: real sinh fsinh ; inline
M: real cosh fcosh ; inline
M: real tanh ftanh ; inline

M:: complex sin ( z -- y ) z >rect :> ( a b ) a fsin b fcosh * a fcos b fsinh * rect> ;
M:: complex cos ( z -- y ) z >rect :> ( a b ) a fcos b fcosh * a fsin b fsinh * neg rect> ;
M:: complex sinh ( z -- y ) z >rect :> ( a b ) a fsinh b fcos * a fcosh b fsin * rect> ;
M:: complex cosh ( z -- y ) z >rect :> ( a b ) a fcosh b fcos * a fsinh b fsin * rect> ;
M: complex tan [ sin ] [ cos ] bi / ;
M: complex tanh [ sinh ] [ cosh ] bi / ;

: sec ( x -- y ) cos recip ; inline
: cosec ( x -- y ) sin recip ; inline
: cot ( x -- y ) tan recip ; inline
: sech ( x -- y ) cosh recip ; inline
: cosech ( x -- y ) sinh recip ; inline
: coth ( x -- y ) tanh recip ; inline

: [-1,1]? ( x -- ? ) dup real? [ -1 1 between? ] [ drop f ] if ; inline

: asinh ( x -- y ) dup real? [ fasinh ] [ dup sq 1 + sqrt + log ] if ; inline

: acosh ( x -- y )
    dup real? [ dup 1 >= ] [ f ] if [ facosh ] [ dup [ 1 + sqrt ] [ 1 - sqrt ] bi * + log ] if
    ; inline

: atanh ( x -- y ) dup [-1,1]? [ fatanh ] [ [ 1 + ] [ 1 swap - ] bi / log 2 / ] if ; inline
: asin ( x -- y ) dup [-1,1]? [ fasin ] [ i* asinh -i* ] if ; inline
: acos ( x -- y ) dup [-1,1]? [ facos ] [ asin pi 2 / swap - ] if ; inline

M: real atan fatan ; inline
M: complex atan i* atanh -i* ;

: asec ( x -- y ) recip acos ; inline
: acosec ( x -- y ) recip asin ; inline
: acot ( x -- y ) recip atan ; inline
: asech ( x -- y ) recip acosh ; inline
: acosech ( x -- y ) recip asinh ; inline
: acoth ( x -- y ) recip atanh ; inline

: deg>rad ( x -- y ) pi * 180 / ; inline
: rad>deg ( x -- y ) 180 * pi / ; inline
