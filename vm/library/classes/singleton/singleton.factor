USING: classes.predicate kernel primitives ;
IN: classes.singleton

PREDICATE: singleton-class < predicate-class (class-kind) "singleton" = ;

: define-singleton-class ( word -- ) { } "singleton" (define-class) ;
