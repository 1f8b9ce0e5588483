USING: arrays classes kernel primitives ;
IN: classes.intersection

PREDICATE: intersection-class < class (class-kind) "intersection" = ;

: define-intersection-class ( class participants -- ) >array "intersection" (define-class) ;
