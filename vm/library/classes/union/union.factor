USING: arrays classes primitives sequences ;
IN: classes.union

PREDICATE: union-class < class (class-kind) { "union" "mixin" } member? ;

: define-union-class ( class members -- ) >array "union" (define-class) ;
