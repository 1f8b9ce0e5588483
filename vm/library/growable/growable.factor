! Sequences with the slots underlying and length. The underlying sequence never shrinks, so a loop
! that took the length at its start stays in bounds whatever its body does.
IN: growable

MIXIN: growable
INSTANCE: growable sequence

: capacity ( seq -- n ) underlying>> length ; inline
: new-size ( old -- new ) 2 * 8 + ; inline
: expand ( len seq -- ) [ underlying>> resize ] [ underlying<< ] bi ;

! Clears the elements from len on, so that they are neither kept alive nor seen again.
GENERIC: contract ( len seq -- )

M:: growable contract ( len seq -- )
    seq underlying>> :> elements
    len seq length [ 0 swap elements set-nth-unsafe ] each-integer-from ; inline

<PRIVATE

:: grow-to ( n seq -- )
    n seq capacity > [ n seq capacity new-size max seq expand ] when
    n integer>fixnum seq length<< ;

: make-room ( seq -- ) dup capacity new-size swap expand ;

! The body of push, for an underlying array, string or byte array.
:: push-with ( elt seq store: ( elt n underlying -- ) -- )
    seq length>> :> n
    n seq underlying>> (length) fixnum-below? [ seq make-room ] unless
    elt n seq underlying>> store call
    n 1 fixnum+fast seq length<< ; inline

:: set-past-end ( elt n seq -- )
    n 0 < [ n seq bounds-error ] when
    n 1 + seq lengthen
    elt n seq set-nth-unsafe ;

PRIVATE>

M: growable length length>> ; inline
M: growable nth dup length>> check-index nth-unsafe ; inline
M: growable nth-unsafe underlying>> nth-unsafe ; inline
M: growable set-nth-unsafe underlying>> set-nth-unsafe ; inline
M: growable set-nth 2dup bounds-check? [ set-nth-unsafe ] [ set-past-end ] if ; inline
M: growable lengthen 2dup length>> > [ grow-to ] [ 2drop ] if ; inline
M: growable hashcode* [ sequence-hashcode ] recursive-hashcode ;
M: growable clone (clone) [ clone ] change-underlying ; inline

M:: growable shorten ( n seq -- )
    n 0 < [ n seq bounds-error ] when
    n seq length>> < [ n seq contract n integer>fixnum seq length<< ] when ; inline

M: growable set-length [ shorten ] [ lengthen ] 2bi ;
