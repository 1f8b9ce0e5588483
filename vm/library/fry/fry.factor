USING: kernel primitives ;
IN: fry

GENERIC: fry ( object -- quot )

M: object fry (fry) ;
