! Inclusive scans along an axis, or through the flattened array if the axis is f. `output` is as for
! reductions, and may be the input.
USING: gpu gpu.ffi gpu.private gpu.reductions gpu.reductions.private kernel ;
IN: gpu.scans

TUPLE: gpu-scan < gpu-object ;

! `combine` is an associative C expression of a and b.
:: <scan*> ( name combine preamble -- scan )
    [ name c-text combine c-text preamble c-text cofactor_gpu_create_scan ] gpu-scan gpu-new ;

: <scan> ( name combine -- scan ) "" <scan*> ;

:: run-scan ( array axis output scan -- array' )
    [
        stream-handle scan fold-handle array live-handle axis c-axes output c-output
        cofactor_gpu_scan
    ] gpu-call output fold-result ;

: gcum-sum-along ( array axis -- array' ) f sum-fold run-scan ;
: gcum-product-along ( array axis -- array' ) f product-fold run-scan ;

: gcum-sum ( array -- array' ) f gcum-sum-along ;
: gcum-product ( array -- array' ) f gcum-product-along ;
