IN: math.constants

: e ( -- e ) 2.718281828459045 ; inline
: pi ( -- pi ) 3.141592653589793 ; inline
: 2pi ( -- 2pi ) 6.283185307179586 ; inline
: phi ( -- phi ) 1.618033988749895 ; inline
: euler ( -- gamma ) 0.5772156649015329 ; inline
: epsilon ( -- epsilon ) 2.220446049250313e-16 ; inline
: single-epsilon ( -- epsilon ) 1.1920928955078125e-7 ; inline
: smallest-float ( -- x ) 5e-324 ; inline
: largest-float ( -- x ) 1.7976931348623157e308 ; inline
