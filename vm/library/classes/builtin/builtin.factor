USING: classes kernel primitives ;
IN: classes.builtin

PREDICATE: builtin-class < class (class-kind) "builtin" = ;
