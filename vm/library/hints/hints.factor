USING: kernel parser words ;
IN: hints

! The JIT specializes on the types that it meets, so hints are only recorded.
: set-specializer ( word specializer -- ) "specializer" set-word-prop ;

SYNTAX: HINTS: scan-object parse-array-def over word? [ set-specializer ] [ 2drop ] if ;
