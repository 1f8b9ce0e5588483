IN: classes

ERROR: not-an-instance obj class ;

PREDICATE: class < word (class-kind) >boolean ;

<PRIVATE

: predicated-class ( word -- class/f )
    [ name>> "?" ?tail ] [ vocabulary>> ] bi and lookup-word dup class? [ drop f ] unless ;

PRIVATE>

PREDICATE: predicate < word predicated-class >boolean ;

: check-instance ( obj class -- obj ) 2dup instance? [ drop ] [ not-an-instance ] if ; inline
: superclass-of ( class -- super ) dup class? [ (superclass) ] [ drop f ] if ;
: superclasses-of ( class -- supers ) [ superclass-of ] follow reverse! ;
: subclass-of? ( class superclass -- ? ) swap superclasses-of member-eq? ;
: superclass-of? ( class superclass -- ? ) subclass-of? ;

: class-members ( class -- seq )
    dup (class-kind) { "union" "mixin" } member? [ (class-members) ] [ drop f ] if ;

: class-participants ( class -- seq )
    dup (class-kind) "intersection" = [ (class-members) ] [ drop f ] if ;

: predicate-def ( class -- quot ) (class-predicate) ;
: forget-class ( class -- ) (forget) ;
