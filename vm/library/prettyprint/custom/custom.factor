USING: kernel primitives ;
IN: prettyprint.custom

GENERIC: pprint* ( obj -- )
GENERIC: pprint-object ( obj -- )
GENERIC: pprint-delims ( obj -- start end )
GENERIC: >pprint-sequence ( obj -- seq )
GENERIC: pprint-narrow? ( obj -- ? )

M: object >pprint-sequence ;
M: object pprint-narrow? drop f ;

! prettyprint.backend replaces these, so that a vocabulary can add methods without loading it.
M: object pprint* "prettyprint.backend" (require) pprint* ;
M: object pprint-object "prettyprint.backend" (require) pprint-object ;
