USING: arrays kernel primitives sequences words ;
IN: definitions

: forget ( defspec -- ) [ (forget) ] when* ;
: forget-all ( definitions -- ) [ forget ] each ;

GENERIC: where ( defspec -- loc )

M: object where drop f ;
M: word where (word-location) over [ 2array ] [ drop ] if ;

GENERIC: definition ( defspec -- seq )

M: word definition 2 (word-slot) ;
