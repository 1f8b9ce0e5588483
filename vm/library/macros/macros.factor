USING: kernel primitives words ;
IN: macros

PREDICATE: macro < word (word-kind) "macro" = ;

: define-macro ( word definition effect -- ) (define-macro) ;
