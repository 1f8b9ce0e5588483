! The words that the JIT or the checker know by name.

: = ( obj1 obj2 -- ? ) 2dup eq? [ 2drop t ] [ equal? ] if ; inline intrinsic

IN: combinators

IN: combinators.private

! Under call( -- ), code may use the whole stack if it leaves it as it was, or never returns.
:: needs-whole-stack? ( quot effect -- ? )
    effect in>> length effect out>> length + 0 eq? [ quot (reach) 0 eq? not ] [ f ] if ; inline

:: call-on-copy ( quot effect -- )
    get-datastack dup quot with-datastack :> ( before after )
    before length after length = effect terminated?>> not and
    [ before after [ eq? ] 2all? ] [ f ] if [ quot effect wrong-values ] unless ;

IN: combinators

:: call-effect ( quot effect -- )
    quot effect needs-whole-stack? [ quot effect call-on-copy ] [
        effect in>> length (raise-floor) :> floor
        quot (call)
        floor (lower-floor) effect out>> length eq? effect terminated?>> not and
        [ quot effect wrong-values ] unless
    ] if ; inline trusted

:: execute-effect ( word effect -- )
    effect in>> length (raise-floor) :> floor
    word (execute)
    floor (lower-floor) effect out>> length eq? effect terminated?>> not and
    [ word effect wrong-values ] unless ; inline trusted

IN: combinators.private

! A bignum can be equal to a fixnum.
: fixnum-key? ( obj -- obj' ? )
    dup fixnum? [ t ] [ dup bignum? [ 0 + ] when dup fixnum? ] if ; inline

IN: quotations.private

: run-element ( element -- )
    dup word? [ execute ] [ dup wrapper? [ wrapped>> ] when ] if ; inline trusted

! The last element runs in tail position.
: run-elements-from ( i array -- )
    2dup (length) 1 - <
    [ 2dup [ (array-nth) run-element ] 2dip [ 1 + ] dip run-elements-from ]
    [ (array-nth) run-element ] if ; inline recursive trusted

! Calls a quotation that a program has just built, without compiling it.
: run-elements ( array -- ) dup (length) 0 eq? [ drop ] [ 0 swap run-elements-from ] if ; inline trusted

IN: classes

: instance? ( object class -- ? )
    2dup (type-test) dup 2 eq?
    [ drop (class-predicate) call( object -- ? ) ] [ 2nip 1 eq? ] if ; intrinsic

IN: continuations

:: recover ( ..a try: ( ..a -- ..b ) recovery: ( ..a error -- ..b ) -- ..b )
    try dup (reach) (catch) [ dup error set-global recovery call ] when ; inline trusted

:: with-datastack ( stack quot -- new-stack )
    0 (raise-floor) :> floor
    stack dup array? [ >array ] unless (set-datastack)
    quot (call)
    get-datastack :> new-stack
    clear floor (lower-floor) drop new-stack ; trusted

IN: primitives

! The first thread has no C frames under it, like any other, so its continuations work anywhere.
: (start-main) ( -- * ) [ (main) ] (start-first-thread) ;
