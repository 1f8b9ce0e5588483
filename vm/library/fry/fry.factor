USING: kernel primitives quotations sequences ;
IN: fry

GENERIC: fry ( object -- quot )

M: callable fry (fry) ;

M: object fry 1quotation (fry) [ call ] append ;
