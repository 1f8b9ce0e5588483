! Arrays of C values. The class and words for each element type are made on demand, in a vocabulary
! of their own.
USING: accessors alien alien.c-types alien.parser alien.strings arrays byte-arrays classes
combinators kernel lexer math math.order math.private parser prettyprint.custom primitives quotations
sequences sequences.private words ;
IN: specialized-arrays

TUPLE: specialized-array { underlying read-only } { length fixnum read-only } ;

INSTANCE: specialized-array sequence

ERROR: not-a-byte-array alien ;

ERROR: bad-byte-array-length byte-array type ;

GENERIC: element-type ( array -- c-type )

GENERIC: direct-like ( c-ptr length exemplar -- array )

M: specialized-array length length>> ; inline
M: specialized-array nth dup length>> check-index nth-unsafe ; inline
M: specialized-array set-nth dup length>> check-index set-nth-unsafe ; inline

: zeroed-like ( n exemplar -- array )
    [ integer>fixnum-strict ] dip
    [ element-size over * <byte-array> swap ] keep direct-like ; inline

M: specialized-array new-sequence zeroed-like ; inline

M: specialized-array like 2dup [ class-of ] bi@ eq? [ drop ] [ clone-like ] if ; inline

:: copy-elements ( from to -- to )
    to underlying>> from underlying>> from byte-length to byte-length min copy-memory to ;

! Where the two may overlap, the elements go one by one, from the first on.
M:: specialized-array copy-into ( source i j n target -- )
    source class-of target class-of eq? [
        source underlying>> target underlying>>
        [ [ byte-array? ] both? ] [ eq? not j i <= or ] 2bi and
    ] [ f ] if [
        target element-size :> size
        source underlying>> i size * target underlying>> j size * n size * (copy)
    ] [ source i j n target call-next-method ] if ; inline

M: specialized-array clone dup [ length ] keep zeroed-like copy-elements ;

M: specialized-array resize tuck zeroed-like copy-elements ;

M: specialized-array equal? 2dup [ class-of ] bi@ eq? [ sequence= ] [ 2drop f ] if ;

M: specialized-array hashcode* sequence-hashcode ;

M: specialized-array pprint* pprint-object ;

M: specialized-array pprint-delims class-of name>> "{" append \ } ;

<PRIVATE

: element-place ( n array size -- base offset )
    rot integer>fixnum fixnum*fast [ underlying>> c-ptr>place integer>fixnum ] dip fixnum+fast ; inline

: instance-vocab ( word -- name )
    [ vocabulary>> ] [ name>> ] bi "." glue "specialized-arrays.instances." prepend ;

PRIVATE>

: define-inline-method ( class generic quot -- )
    [ (create-method) dup ] dip f (define) "inline" (set-word-flag) ;

<PRIVATE

! A type may be larger than the scalar that it holds.
:: stores-every-byte? ( c-type -- ? )
    c-type scalar-type?
    [ c-type kind>> c-type size>> { f "bB" "hH" f "iIf" f f f "lLd" } ?nth member? ] [ f ] if ;

! A subclass may have its own way to store in an array, and any class its own way to make one.
:: plain-array? ( exemplar class -- ? )
    exemplar class-of class eq?
    exemplar \ new-sequence (dispatch-target) M\ specialized-array new-sequence eq? and ; inline

:: uncleared-like ( len exemplar class -- array )
    exemplar class plain-array? [
        len integer>fixnum-strict :> n
        n exemplar element-size * (new-uncleared-bytes) n exemplar direct-like
    ] [ len exemplar new-sequence ] if ; inline

:: define-array-methods ( class type -- )
    type lookup-c-type :> c-type
    c-type size>> :> size
    class \ element-type type '[ drop _ ] define-inline-method
    class \ element-size size '[ drop _ ] define-inline-method
    class \ direct-like class '[ drop _ (boa) ] define-inline-method
    class \ new-to-fill c-type stores-every-byte?
    [ class '[ _ uncleared-like ] ] [ [ new-sequence ] ] if define-inline-method
    class \ nth-unsafe size c-type place-reader '[ _ element-place @ ] define-inline-method
    class \ set-nth-unsafe size c-type place-writer '[ _ element-place @ ] define-inline-method ;

PRIVATE>

! A byte array must hold all the elements; other memory is trusted.
:: <direct-like> ( c-ptr n exemplar -- array )
    n assert-non-negative integer>fixnum-strict :> count
    count 0 > c-ptr >c-ptr pinned-alien? not and
    [ c-ptr 0 count exemplar element-size * checked-place 2drop ] when
    c-ptr >c-ptr count exemplar direct-like ; inline

<PRIVATE

:: define-array-words ( class exemplar -- )
    class name>> :> name
    [| before after | name before after surround class vocabulary>> (create-word) ] :> named
    "<" ">" named call exemplar '[ _ zeroed-like ] ( n -- specialized-array ) define-inline
    "(" ")" named call exemplar '[ _ zeroed-like ] ( n -- specialized-array ) define-inline
    "<direct-" ">" named call exemplar '[ _ <direct-like> ]
    ( alien len -- specialized-array ) define-inline
    ">" "" named call exemplar '[ _ clone-like ] ( seq -- specialized-array ) define-inline
    "" "{" named call exemplar '[ \ } parse-until _ clone-like suffix! ] define-syntax ;

:: define-array-class ( type -- exemplar )
    type name>> "-array" append type instance-vocab (create-word) :> class
    class specialized-array { } (define-tuple-class)
    class type define-array-methods
    B{ } 0 class '[ _ (boa) ] call( bytes n -- array ) :> exemplar
    class exemplar define-array-words
    type type heap-size exemplar 2array "array-exemplar" set-word-prop
    exemplar ;

PRIVATE>

! An empty array of the type. A struct that was redefined gets its methods again.
: array-exemplar ( c-type -- exemplar )
    dup word? [ dup pointer? [ drop void* ] [ no-c-type ] if ] unless
    dup "array-exemplar" word-prop dup [ first2 swap pick heap-size = swap and ] when
    [ nip ] [ define-array-class ] if* ; foldable

: direct-array-quot ( c-type -- quot: ( c-ptr n -- array ) ) array-exemplar '[ _ direct-like ] ;

: define-array-vocab ( c-type -- vocab ) array-exemplar class-of vocabulary>> ;

SYNTAX: SPECIALIZED-ARRAY: scan-c-type define-array-vocab (use-vocab) ;

SYNTAX: SPECIALIZED-ARRAYS: ";" [ parse-c-type define-array-vocab (use-vocab) ] each-token ;
