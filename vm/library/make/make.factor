IN: make

SYMBOL: building

<PRIVATE

: new-builder ( exemplar -- builder )
    dup sequence? [ 32 swap new-resizable ] [ 0 swap new-assoc ] if ; inline

: finish-builder ( builder exemplar -- result ) dup sequence? [ like ] [ assoc-like ] if ; inline

PRIVATE>

:: make ( quot exemplar -- seq )
    exemplar new-builder :> builder
    builder building quot with-variable
    builder exemplar finish-builder ; inline

: , ( elt -- ) building get push ;
: % ( seq -- ) building get push-all ;
: ,, ( value key -- ) building get set-at ;
: %% ( assoc -- ) building get swap assoc-union! drop ;
: ,+ ( n key -- ) building get at+ ;
: ,% ( elt key -- ) building get push-at ;
