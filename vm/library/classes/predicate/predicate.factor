USING: classes kernel primitives sequences ;
IN: classes.predicate

PREDICATE: predicate-class < class (class-kind) { "predicate" "singleton" } member? ;

: define-predicate-class ( class superclass definition -- ) (define-predicate-class) ;
