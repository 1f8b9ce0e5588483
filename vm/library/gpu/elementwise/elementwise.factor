! Kernels made from C statements that run once for each element. A parameter is written
! { "name" type flags... }. Each kernel is compiled when it first runs.
USING: accessors arrays ascii assocs destructors effects gpu gpu.ffi gpu.private gpu.types.private
kernel math parser sequences sequences.generalizations words ;
IN: gpu.elementwise

SYMBOLS: +read+ +write+ +scalar+ ;

TUPLE: kernel-options
    { preamble initial: "" }
    { broadcast? initial: t }
    { pad-shapes? initial: t }
    { half-as-float? initial: t } ;

TUPLE: elementwise < gpu-object ;

<PRIVATE

: option-bits ( options -- n )
    [ broadcast?>> 1 0 ? ] [ pad-shapes?>> 2 0 ? ] [ half-as-float?>> 4 0 ? ] tri + + ;

: flag-bit ( flag -- n )
    dup { { +read+ 1 } { +write+ 2 } { +scalar+ 4 } } at
    [ nip ] [ "+read+, +write+ or +scalar+" refuse ] if* ;

:: add-parameter ( parameter signature -- )
    parameter array? [ parameter length 2 >= ] [ f ] if
    [ parameter "a parameter such as { \"x\" float32 +read+ }" refuse ] unless
    [
        signature live-handle parameter first c-text parameter second type-number
        parameter 2 tail 0 [ flag-bit bitor ] reduce cofactor_gpu_add_parameter
    ] gpu-do ;

:: with-signature ( parameters options quot: ( signature -- kernel ) -- kernel )
    [ options option-bits cofactor_gpu_create_signature ] gpu-object gpu-new
    [ parameters [ over add-parameter ] each quot call ] with-disposal ; inline

PRIVATE>

:: <elementwise*> ( name parameters statements options -- kernel )
    parameters options [| signature |
        [
            signature live-handle name c-text statements c-text options preamble>> c-text
            cofactor_gpu_create_elementwise
        ] elementwise gpu-new
    ] with-signature ;

: <elementwise> ( name parameters statements -- kernel ) kernel-options new <elementwise*> ;

:: run-elementwise ( arguments kernel -- )
    [ stream-handle kernel live-handle arguments c-values cofactor_gpu_run_elementwise ] gpu-do ;

<PRIVATE

: c-identifier ( name -- name' )
    [ dup alpha? [ drop CHAR: _ ] unless ] map dup first digit? [ "_" prepend ] when ;

:: define-elementwise ( word parameters statements options -- )
    word
    parameters length word name>> c-identifier parameters statements options <elementwise*>
    '[ _ narray _ run-elementwise ]
    parameters [ first ] map { } <effect> define-declared ;

PRIVATE>

! ELEMENTWISE: name parameters statements [options] ; defines a word that takes the arguments.
SYNTAX: ELEMENTWISE:
    scan-new-word \ ; parse-until
    dup length { 2 3 } member? [ >array "parameters, statements and perhaps options" refuse ] unless
    [ first2 ] [ 2 swap ?nth [ kernel-options new ] unless* ] bi define-elementwise ;
