USING: alien kernel math primitives ;
IN: alien.accessors

: alien-signed-1 ( c-ptr n -- value ) 1 checked-place CHAR: b (load) ; inline
: set-alien-signed-1 ( value c-ptr n -- )
    [ >integer ] 2dip 1 checked-place CHAR: b (store) ; inline

: alien-unsigned-1 ( c-ptr n -- value ) 1 checked-place CHAR: B (load) ; inline
: set-alien-unsigned-1 ( value c-ptr n -- )
    [ >integer ] 2dip 1 checked-place CHAR: B (store) ; inline

: alien-signed-2 ( c-ptr n -- value ) 2 checked-place CHAR: h (load) ; inline
: set-alien-signed-2 ( value c-ptr n -- )
    [ >integer ] 2dip 2 checked-place CHAR: h (store) ; inline

: alien-unsigned-2 ( c-ptr n -- value ) 2 checked-place CHAR: H (load) ; inline
: set-alien-unsigned-2 ( value c-ptr n -- )
    [ >integer ] 2dip 2 checked-place CHAR: H (store) ; inline

: alien-signed-4 ( c-ptr n -- value ) 4 checked-place CHAR: i (load) ; inline
: set-alien-signed-4 ( value c-ptr n -- )
    [ >integer ] 2dip 4 checked-place CHAR: i (store) ; inline

: alien-unsigned-4 ( c-ptr n -- value ) 4 checked-place CHAR: I (load) ; inline
: set-alien-unsigned-4 ( value c-ptr n -- )
    [ >integer ] 2dip 4 checked-place CHAR: I (store) ; inline

: alien-signed-8 ( c-ptr n -- value ) 8 checked-place CHAR: l (load) ; inline
: set-alien-signed-8 ( value c-ptr n -- )
    [ >integer ] 2dip 8 checked-place CHAR: l (store) ; inline

: alien-unsigned-8 ( c-ptr n -- value ) 8 checked-place CHAR: L (load) ; inline
: set-alien-unsigned-8 ( value c-ptr n -- )
    [ >integer ] 2dip 8 checked-place CHAR: L (store) ; inline

: alien-float ( c-ptr n -- value ) 4 checked-place CHAR: f (load) ; inline
: set-alien-float ( value c-ptr n -- )
    [ >float ] 2dip 4 checked-place CHAR: f (store) ; inline

: alien-double ( c-ptr n -- value ) 8 checked-place CHAR: d (load) ; inline
: set-alien-double ( value c-ptr n -- )
    [ >float ] 2dip 8 checked-place CHAR: d (store) ; inline

: alien-cell ( c-ptr n -- value ) alien-signed-8 address>alien ; inline
: set-alien-cell ( value c-ptr n -- ) [ >address ] 2dip set-alien-signed-8 ; inline

ALIAS: alien-signed-cell alien-signed-8
ALIAS: alien-unsigned-cell alien-unsigned-8
ALIAS: set-alien-signed-cell set-alien-signed-8
ALIAS: set-alien-unsigned-cell set-alien-unsigned-8
