IN: vocabs

ERROR: no-vocab name ;

! Lets core use a word without loading its vocabulary at start-up.
: library-word ( name vocab -- word ) dup (require) (lookup-word) ;

IN: vocabs.loader

SYMBOL: vocab-roots

: find-vocab-file ( name -- path/f )
    "vocab-source-path" "vocabs.loader" library-word execute( name -- path/f ) ;
