USING: alien alien.destructors destructors io.descriptors kernel math primitives strings ;
IN: libc

ERROR: libc-error errno message ;

ERROR: bad-ptr ;

CONSTANT: EPERM 1
CONSTANT: ENOENT 2
CONSTANT: EINTR 4
CONSTANT: EIO 5
CONSTANT: EBADF 9
CONSTANT: EAGAIN 11
CONSTANT: ENOMEM 12
CONSTANT: EACCES 13
CONSTANT: EEXIST 17
CONSTANT: ENOTDIR 20
CONSTANT: EISDIR 21
CONSTANT: EINVAL 22
CONSTANT: EPIPE 32
CONSTANT: EDOM 33
CONSTANT: ERANGE 34

: errno ( -- int ) last-errno ; inline

: set-errno ( int -- ) >fixnum f "__errno_location" (c-symbol) ":l" (c-call) CHAR: i (store) ;

: clear-errno ( -- ) 0 set-errno ;

: strerror ( errno -- str ) >fixnum errno>string ;

: (throw-errno) ( errno -- * ) dup strerror libc-error ;

: throw-errno ( -- * ) errno (throw-errno) ;

: io-error ( n -- ) 0 < [ throw-errno ] when ;

: (malloc) ( size -- alien ) >integer "malloc" (c-symbol) "L:l" (c-call) address>alien ; inline

: (calloc) ( count size -- alien )
    [ >integer ] bi@ "calloc" (c-symbol) "LL:l" (c-call) address>alien ; inline

: (realloc) ( alien size -- newalien )
    [ >address ] [ >integer ] bi* "realloc" (c-symbol) "lL:l" (c-call) address>alien ; inline

: (free) ( alien -- ) >address "free" (c-symbol) "l:v" (c-call) ; inline

: check-ptr ( c-ptr -- c-ptr ) [ bad-ptr ] unless* ;

: malloc ( size -- alien ) (malloc) check-ptr ;

: calloc ( count size -- alien ) (calloc) check-ptr ;

: realloc ( alien size -- newalien ) (realloc) check-ptr ;

: free ( alien -- ) (free) ;

: &free ( alien -- alien ) dup \ free <alien-destructor> &dispose drop ;

: |free ( alien -- alien ) dup \ free <alien-destructor> |dispose drop ;

<PRIVATE

: span ( c-ptr size -- base offset ) dup 0 = [ drop >place ] [ 0 swap checked-place ] if ; inline

PRIVATE>

:: memcpy ( dst src size -- )
    dst size span src size span size >integer "memmove" (c-symbol) "ppL:v" (c-call) ;

: memmove ( dst src size -- ) memcpy ; inline

:: memcmp ( a b size -- int )
    a size span b size span size >integer "memcmp" (c-symbol) "ppL:i" (c-call) ;

: memory= ( a b size -- ? ) memcmp 0 = ; inline

:: memset ( buf char size -- )
    buf size span char >integer size >integer "memset" (c-symbol) "piL:v" (c-call) ;

: strlen ( alien -- size_t )
    dup string? [ >c-argument ] [ 1 span ] if "strlen" (c-symbol) "p:L" (c-call) ;

: system ( command -- int ) flush-standard-streams >c-argument "system" (c-symbol) "p:i" (c-call) ;
