USING: kernel math math.order sequences ;
IN: ascii

: ascii? ( ch -- ? ) 0 127 between? ; inline
:: blank? ( ch -- ? ) ch CHAR: \s = ch CHAR: \n = or ch CHAR: \t = or ch CHAR: \r = or ; inline
: letter? ( ch -- ? ) CHAR: a CHAR: z between? ; inline
: LETTER? ( ch -- ? ) CHAR: A CHAR: Z between? ; inline
: digit? ( ch -- ? ) CHAR: 0 CHAR: 9 between? ; inline
: printable? ( ch -- ? ) CHAR: \s CHAR: ~ between? ; inline
: control? ( ch -- ? ) dup 0 31 between? [ drop t ] [ 127 = ] if ; inline
: quotable? ( ch -- ? ) dup printable? [ "\"\\" member? not ] [ drop f ] if ; inline
: Letter? ( ch -- ? ) dup letter? [ drop t ] [ LETTER? ] if ; inline
: alpha? ( ch -- ? ) dup Letter? [ drop t ] [ digit? ] if ; inline

: ch>lower ( ch -- lower ) dup LETTER? [ 32 + ] when ; inline
: ch>upper ( ch -- upper ) dup letter? [ 32 - ] when ; inline
: >lower ( str -- lower ) [ ch>lower ] map ;
: >upper ( str -- upper ) [ ch>upper ] map ;
: capitalize ( str -- str' ) >lower dup empty? [ 0 over [ ch>upper ] change-nth ] unless ;

! Slices of the words, and of each blank between them.
: >words ( str -- words )
    [ dup empty? not ]
    [ dup [ blank? ] find drop [ 1 max ] [ dup length ] if* cut-slice swap ] produce nip ;

: >title ( str -- title ) >words [ capitalize ] map "" concat-as ;
