! The C library's functions. Inputs are converted to floats.
USING: kernel math math.private primitives ;
IN: math.libm

<PRIVATE

: unary ( x name -- double ) [ >float ] dip (c-symbol) "d:d" (c-call) ; inline
: binary ( x y name -- double ) [ [ >float ] bi@ ] dip (c-symbol) "dd:d" (c-call) ; inline

PRIVATE>

: fsqrt ( x -- double ) >float float-sqrt ; inline
: fexp ( x -- double ) "exp" unary ; inline
: fexpm1 ( x -- double ) "expm1" unary ; inline
: flog ( x -- double ) "log" unary ; inline
: flog1+ ( x -- double ) "log1p" unary ; inline
: flog2 ( x -- double ) "log2" unary ; inline
: flog10 ( x -- double ) "log10" unary ; inline
: flgamma ( x -- double ) "lgamma" unary ; inline
: fpow ( x y -- double ) "pow" binary ; inline
: fsin ( x -- double ) "sin" unary ; inline
: fcos ( x -- double ) "cos" unary ; inline
: ftan ( x -- double ) "tan" unary ; inline
: fasin ( x -- double ) "asin" unary ; inline
: facos ( x -- double ) "acos" unary ; inline
: fatan ( x -- double ) "atan" unary ; inline
: fatan2 ( x y -- double ) "atan2" binary ; inline
: fsinh ( x -- double ) "sinh" unary ; inline
: fcosh ( x -- double ) "cosh" unary ; inline
: ftanh ( x -- double ) "tanh" unary ; inline
: fasinh ( x -- double ) "asinh" unary ; inline
: facosh ( x -- double ) "acosh" unary ; inline
: fatanh ( x -- double ) "atanh" unary ; inline
