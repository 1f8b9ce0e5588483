USING: kernel math math.parser sequences ;
IN: hex-strings

ERROR: invalid-hex-string-length n ;

ERROR: invalid-hex-digit ch ;

: hex-digit? ( ch -- ? ) "0123456789abcdefABCDEF" member? ;

: hex-string? ( str -- ? ) [ hex-digit? ] all? ;

<PRIVATE

: hex-string-of? ( str length -- ? ) over length = swap hex-string? and ;

: nibble ( i string -- n ) nth dup hex-digit? [ digit> ] [ invalid-hex-digit ] if ;

PRIVATE>

: md5-string? ( str -- ? ) 32 hex-string-of? ;
: sha1-string? ( str -- ? ) 40 hex-string-of? ;
: sha224-string? ( str -- ? ) 56 hex-string-of? ;
: sha256-string? ( str -- ? ) 64 hex-string-of? ;
: sha384-string? ( str -- ? ) 96 hex-string-of? ;
: sha512-string? ( str -- ? ) 128 hex-string-of? ;

:: hex-string>bytes ( hex-string -- bytes )
    hex-string length dup odd? [ invalid-hex-string-length ] when
    2/ [ 2 * [ hex-string nibble 16 * ] [ 1 + hex-string nibble ] bi + ] B{ } map-integers-as ;

:: bytes>hex-string ( bytes -- hex-string )
    bytes length 2 * [
        [ 2/ bytes nth ] [ even? [ -4 shift ] when ] bi 15 bitand "0123456789abcdef" nth
    ] "" map-integers-as ;
