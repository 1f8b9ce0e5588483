IN: byte-vectors

TUPLE: byte-vector { underlying byte-array } { length fixnum } ;
INSTANCE: byte-vector growable
INSTANCE: byte-vector byte-sequence

: <byte-vector> ( n -- byte-vector ) (new-byte-array) 0 byte-vector boa ; inline
: >byte-vector ( seq -- byte-vector ) >byte-array dup length byte-vector boa ;

M: byte-vector push-element [ store-byte ] push-with ; inline
M: byte-vector storage underlying>> ; inline
M: byte-vector new-sequence drop (new-byte-array) dup length byte-vector boa ; inline
M: byte-vector new-resizable drop <byte-vector> ; inline
M: byte-vector like drop dup byte-vector? [ >byte-vector ] unless ; inline
M: byte-vector equal? over byte-vector? [ sequence= ] [ 2drop f ] if ;
