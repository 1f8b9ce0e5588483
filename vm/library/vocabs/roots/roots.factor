IN: vocabs

TUPLE: no-vocab name hint ;

: no-vocab ( name -- * ) f \ no-vocab boa throw ;

! Lets core use a word without loading its vocabulary at start-up.
: library-word ( name vocab -- word ) dup (require) (lookup-word) ;

IN: vocabs.loader

SYMBOL: vocab-roots

: find-vocab-file ( name -- path/f )
    "vocab-source-path" "vocabs.loader" library-word execute( name -- path/f ) ;
