! An integer's bits as a sequence, least significant first.
USING: accessors kernel math math.order math.parser sequences sequences.private ;
IN: math.bits

TUPLE: bits { number read-only } { length read-only } ;
INSTANCE: bits immutable-sequence

TUPLE: binary-bits < bits ;

: <bits> ( number length -- bits ) bits boa ; inline
: <binary-bits> ( number length -- binary-bits ) binary-bits boa ; inline

<PRIVATE

: with-width ( number -- number length ) assert-non-negative dup bit-length 1 max ; inline

PRIVATE>

: make-bits ( number -- bits ) with-width <bits> ; inline
: make-binary-bits ( number -- binary-bits ) with-width <binary-bits> ; inline

M: bits length length>> ; inline
M: bits nth-unsafe number>> swap bit? ; inline
M: binary-bits nth-unsafe number>> swap bit? 1 0 ? ; inline

: binary-bits>number ( seq -- number ) <reversed> 2 base-digits> ;
: bits>number ( seq -- number ) [ 1 0 ? ] B{ } map-as binary-bits>number ;
