USING: kernel math ;
IN: layouts

: cell ( -- n ) 8 ; inline
: cells ( m -- n ) cell * ; inline
: cell-bits ( -- n ) 64 ; inline
: fixnum-bits ( -- n ) 60 ; inline
: most-positive-fixnum ( -- n ) 576460752303423487 ; inline
: most-negative-fixnum ( -- n ) -576460752303423488 ; inline
: max-array-capacity ( -- n ) 288230376151711743 ; inline
: 32-bit? ( -- ? ) f ; inline
: 64-bit? ( -- ? ) t ; inline
