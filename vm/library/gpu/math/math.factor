! Ready-made elementwise operations. Either input may be a number, and shapes broadcast. The
! operations' numbers are those of gpu/operations/ready_made.hpp.
USING: arrays gpu.arrays.private gpu.ffi gpu.private kernel ;
IN: gpu.math

<PRIVATE

:: monadic ( x operation -- y )
    [ stream-handle operation x 1value 1 0 cofactor_gpu_apply ] new-array ;

:: dyadic ( x y operation -- z )
    [ stream-handle operation x y 2values 2 0 cofactor_gpu_apply ] new-array ;

:: dyadic! ( x y operation -- x )
    [ stream-handle operation x y 2values 2 x live-handle cofactor_gpu_apply ] gpu-do x ;

PRIVATE>

: g+ ( x y -- z ) 1 dyadic ;
: g- ( x y -- z ) 2 dyadic ;
: g* ( x y -- z ) 3 dyadic ;
: g/ ( x y -- z ) 4 dyadic ;
: g/i ( x y -- z ) 5 dyadic ;
: gmod ( x y -- z ) 6 dyadic ;
: g^ ( x y -- z ) 7 dyadic ;
: gmin ( x y -- z ) 8 dyadic ;
: gmax ( x y -- z ) 9 dyadic ;
: g< ( x y -- z ) 10 dyadic ;
: g<= ( x y -- z ) 11 dyadic ;
: g> ( x y -- z ) 12 dyadic ;
: g>= ( x y -- z ) 13 dyadic ;
: g= ( x y -- z ) 14 dyadic ;
: g/= ( x y -- z ) 15 dyadic ;
: gand ( x y -- z ) 16 dyadic ;
: gor ( x y -- z ) 17 dyadic ;
: gxor ( x y -- z ) 18 dyadic ;

! These store the result in x.
: g+! ( x y -- x ) 1 dyadic! ;
: g-! ( x y -- x ) 2 dyadic! ;
: g*! ( x y -- x ) 3 dyadic! ;
: g/! ( x y -- x ) 4 dyadic! ;

: gnot ( x -- y ) 19 monadic ;
: gneg ( x -- y ) 20 monadic ;
: gabs ( x -- y ) 21 monadic ;
: gsqrt ( x -- y ) 22 monadic ;
: gexp ( x -- y ) 23 monadic ;
: glog ( x -- y ) 24 monadic ;
: gsin ( x -- y ) 25 monadic ;
: gcos ( x -- y ) 26 monadic ;
: gtanh ( x -- y ) 27 monadic ;
: gfloor ( x -- y ) 28 monadic ;
: gceiling ( x -- y ) 29 monadic ;
: gconjugate ( x -- y ) 30 monadic ;
: greal-part ( x -- y ) 31 monadic ;
: gimaginary-part ( x -- y ) 32 monadic ;
: gnan? ( x -- y ) 33 monadic ;

:: where ( condition x y -- z )
    [ stream-handle 34 condition x y 3array c-values 0 cofactor_gpu_apply ] new-array ;

! A vector acts as a row on the left and as a column on the right. Leading axes broadcast.
:: gdot ( x y -- z )
    [ stream-handle x live-handle y live-handle cofactor_gpu_matrix_product ] new-array ;
