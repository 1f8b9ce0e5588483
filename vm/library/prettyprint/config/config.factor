USING: kernel namespaces ;
IN: prettyprint.config

SYMBOLS: tab-size margin nesting-limit length-limit line-limit number-base string-limit?
    boa-tuples? c-object-pointers? qualified-names? ;

4 tab-size set-global
64 margin set-global
15 nesting-limit set-global
100 length-limit set-global
10 number-base set-global
t string-limit? set-global

: with-short-limits ( quot -- )
    '[
        1 line-limit set 15 length-limit set 2 nesting-limit set
        string-limit? on boa-tuples? on @
    ] with-scope ; inline

: without-limits ( quot -- )
    '[ nesting-limit off length-limit off line-limit off string-limit? off @ ] with-scope ; inline
