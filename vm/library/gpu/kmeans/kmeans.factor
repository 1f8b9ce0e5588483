! k-means on rows of float32.
USING: accessors alien.c-types classes.struct combinators destructors formatting gpu
gpu.arrays gpu.arrays.private gpu.ffi gpu.private gpu.progress gpu.types io kernel math sequences ;
IN: gpu.kmeans

SYMBOLS: +k-means++ +random+ ;
! Every method gives the same result, bit for bit.
SYMBOLS: +fastest+ +brute-force+ +tensor-cores+ +yinyang+ ;

! `start` may also be the centroids. `device` is f for the current one. Verbosity 1 shows progress,
! and 2 adds each step's time. `observer` is called with a kmeans-step after each step.
TUPLE: kmeans-settings clusters
    { tolerance initial: 0.01 } { start initial: +k-means++ } { yinyang initial: 0.1 }
    { seed initial: 0 } device { verbosity initial: 0 } { method initial: +fastest+ }
    max-updates observer ;

TUPLE: kmeans-step number reassigned method groups seconds ;

: <kmeans> ( clusters -- settings ) kmeans-settings new swap >>clusters ;

<PRIVATE

STRUCT: c-settings
    { clusters long } { tolerance double } { yinyang double } { start long } { centroids long }
    { seed ulong } { method long } { max-updates long } ;

STRUCT: c-progress
    { stage long } { seeded long } { steps long } { reassigned long } { method long }
    { groups long } { seconds double } ;

CONSTANT: assignment-methods { +fastest+ +brute-force+ +tensor-cores+ +yinyang+ }
CONSTANT: method-names { "the fastest method" "brute force" "tensor cores" "Yinyang" }

: start-number ( start -- n )
    dup [ gpu-array? ] [ nested? ] bi or [ drop 2 ] [
        dup { +k-means++ +random+ } index [ nip ] [ "a k-means start" refuse ] if*
    ] if ;

: method-number ( method -- n )
    dup assignment-methods index [ nip ] [ "a k-means method" refuse ] if* ;

: rows>gpu ( rows -- array ) dup gpu-array? [ float32 >gpu-array &dispose ] unless ;

:: <c-settings> ( settings centroids/f -- struct )
    settings clusters>> c-integer settings tolerance>> c-real settings yinyang>> c-real
    settings start>> start-number centroids/f [ live-handle ] [ 0 ] if*
    settings seed>> c-seed settings method>> method-number
    settings max-updates>> -1 or c-integer c-settings <struct-boa> ;

:: start-run ( rows settings -- run )
    settings verbosity>> c-integer drop
    rows rows>gpu :> points
    settings start>> dup start-number 2 = [ rows>gpu ] [ drop f ] if :> centroids
    synchronize
    [ stream-handle points live-handle settings centroids <c-settings> cofactor_gpu_kmeans_start ]
    gpu-object gpu-new ;

: advance ( run progress -- more? )
    synchronize [ live-handle ] dip cofactor_gpu_kmeans_advance check-result 1 = ;

: progress>step ( progress -- step )
    {
        [ steps>> ] [ reassigned>> ] [ method>> assignment-methods nth ] [ groups>> ] [ seconds>> ]
    } cleave kmeans-step boa ;

:: step. ( step verbosity -- )
    [
        step number>> step reassigned>> "k-means step %d: %d reassigned" printf
        verbosity 1 > [
            step seconds>> 1000 * step method>> method-number method-names nth
            ", in %.3f ms by %s" printf
        ] when nl flush
    ] with-output>error ;

:: report-step ( step settings -- )
    settings verbosity>> 0 > [ step settings verbosity>> step. ] when
    settings observer>> [ step swap call( step -- ) ] when* ;

:: report ( before now settings -- )
    now seeded>> before seeded>> > settings verbosity>> 0 > and
    [ "k-means start" now seeded>> settings clusters>> progress-bar. ] when
    now steps>> before steps>> > [ now progress>step settings report-step ] when ;

:: finish-run ( run settings -- )
    c-progress <struct> :> progress
    [ progress clone run progress advance [ progress settings report ] dip ] loop ;

:: (kmeans) ( points settings -- centroids assignments )
    [
        points settings start-run &dispose :> run
        run settings finish-run
        [ run live-handle cofactor_gpu_kmeans_centroids ] new-array
        [ run live-handle cofactor_gpu_kmeans_labels ] new-array
    ] with-destructors ;

PRIVATE>

! The points are a GPU array, or rows on the host. The assignments are uint32.
: kmeans ( points settings -- centroids assignments )
    dup device>> [ [ (kmeans) ] with-gpu ] [ (kmeans) ] if* ;
