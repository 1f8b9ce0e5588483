IN: quotations

UNION: callable quotation curried composed ;
INSTANCE: callable immutable-sequence

GENERIC: literalize ( obj -- wrapped )

M: object literalize ; inline
M: word literalize <wrapper> ;
M: wrapper literalize <wrapper> ;

: >quotation ( seq -- quot ) >array (array>quotation) ; inline
: 1quotation ( obj -- quot ) 1array (array>quotation) ;
: compose-all ( seq -- quot ) [ ] [ compose ] reduce ; inline

! Code is compiled when it is first reached.
: jit-compile ( quot -- ) quotation check-instance drop ;

SLOT: array

M: quotation array>> (quotation>array) clone ;
M: quotation length (quotation>array) length ;
M: quotation nth-unsafe (quotation>array) nth-unsafe ;
M: quotation storage (quotation>array) ;

M: curried length quot>> length 1 + ;
M: curried nth-unsafe over zero? [ nip obj>> literalize ] [ [ 1 - ] dip quot>> nth ] if ;

M: composed length [ first>> length ] [ second>> length ] bi + ;

M:: composed nth-unsafe ( n quot -- elt )
    quot first>> length :> split
    n split < [ n quot first>> ] [ n split - quot second>> ] if nth ;

M: callable like drop dup callable? [ >quotation ] unless ;
M: callable set-nth-unsafe immutable ;

<PRIVATE

: same-code? ( obj callable -- ? ) over callable? [ sequence= ] [ 2drop f ] if ;

UNION: closure curried composed ;

PRIVATE>

M: quotation equal? same-code? ;
M: closure equal? same-code? ;
M: closure hashcode* [ sequence-hashcode ] recursive-hashcode ;
