! Reductions over any axes. `axes` is a number, a sequence, or f for all. `output` is an element
! type, an array to write, or f for the usual type.
USING: accessors arrays gpu gpu.arrays gpu.elementwise gpu.elementwise.private gpu.ffi gpu.private
gpu.types.private kernel math ;
IN: gpu.reductions

TUPLE: reduction < gpu-object ;

! The ready-made operations, which both run-reduction and run-scan take.
TUPLE: fold { number read-only } ;

CONSTANT: sum-fold T{ fold f 0 }
CONSTANT: product-fold T{ fold f 1 }
CONSTANT: minimum-fold T{ fold f 2 }
CONSTANT: maximum-fold T{ fold f 3 }
CONSTANT: mean-fold T{ fold f 4 }

<PRIVATE

: fold-handle ( kernel -- handle ) dup fold? [ number>> -1 swap - ] [ live-handle ] if ;

: c-axes ( axes -- bytes count ) [ dup integer? [ 1array ] when c-integers ] [ f -1 ] if* ;

: c-output ( output -- type handle )
    dup gpu-array? [ -1 swap live-handle ] [ [ type-number ] [ -1 ] if* 0 ] if ;

: fold-result ( handle output -- array )
    dup gpu-array? [ nip ] [ drop gpu-array new own ] if ;

PRIVATE>

! `map` is a C expression of the parameters, and `combine` one of a and b that is associative and
! commutative.
:: <reduction*> ( name parameters map combine neutral options -- reduction )
    parameters options [| signature |
        [
            signature live-handle name c-text map c-text combine c-text neutral c-text
            options preamble>> c-text cofactor_gpu_create_reduction
        ] reduction gpu-new
    ] with-signature ;

: <reduction> ( name parameters map combine neutral -- reduction ) kernel-options new <reduction*> ;

:: run-reduction ( arguments axes output reduction -- array )
    [
        stream-handle reduction fold-handle arguments c-values axes c-axes output c-output
        cofactor_gpu_reduce
    ] gpu-call output fold-result ;

<PRIVATE

: fold-along ( array axes fold -- array' ) [ 1array ] 2dip f swap run-reduction ;

PRIVATE>

: gsum-along ( array axes -- array' ) sum-fold fold-along ;
: gproduct-along ( array axes -- array' ) product-fold fold-along ;
: gminimum-along ( array axes -- array' ) minimum-fold fold-along ;
: gmaximum-along ( array axes -- array' ) maximum-fold fold-along ;
: gmean-along ( array axes -- array' ) mean-fold fold-along ;

! These give an array with no axis, and do not wait for it.
: gsum ( array -- array' ) f gsum-along ;
: gproduct ( array -- array' ) f gproduct-along ;
: gminimum ( array -- array' ) f gminimum-along ;
: gmaximum ( array -- array' ) f gmaximum-along ;
: gmean ( array -- array' ) f gmean-along ;
