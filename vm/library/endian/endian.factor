USING: byte-arrays kernel math math.parser namespaces sequences ;
IN: endian

SINGLETONS: big-endian little-endian ;

SYMBOLS: endianness native-endianness ;

little-endian native-endianness set-global
little-endian endianness set-global

<PRIVATE

: sign-extend ( x seq -- y )
    length 8 * dup 0 = [ drop ] [ 2dup 1 - bit? [ 2^ - ] [ drop ] if ] if ;

PRIVATE>

: mask-byte ( x -- y ) 0xff bitand ; inline

: nth-byte ( x n -- b ) -8 * shift mask-byte ; inline

: >le ( x n -- byte-array ) <iota> [ nth-byte ] with B{ } map-as ;

: >be ( x n -- byte-array ) >le reverse! ;

: be> ( seq -- x ) 256 base-digits> ;

: le> ( seq -- x ) <reversed> be> ;

: signed-be> ( seq -- x ) [ be> ] keep sign-extend ;

: signed-le> ( seq -- x ) [ le> ] keep sign-extend ;

HOOK: endian> endianness ( seq -- n )
M: big-endian endian> be> ;
M: little-endian endian> le> ;

HOOK: signed-endian> endianness ( seq -- n )
M: big-endian signed-endian> signed-be> ;
M: little-endian signed-endian> signed-le> ;

HOOK: >endian endianness ( obj n -- seq )
M: big-endian >endian >be ;
M: little-endian >endian >le ;

: unsigned-endian> ( seq -- n ) endian> ;

: >native-endian ( obj n -- seq ) >le ;

: unsigned-native-endian> ( seq -- n ) le> ;

: signed-native-endian> ( seq -- n ) signed-le> ;

: with-endianness ( endian quot -- ) [ endianness ] dip with-variable ; inline

: with-big-endian ( quot -- ) big-endian swap with-endianness ; inline

: with-little-endian ( quot -- ) little-endian swap with-endianness ; inline

: with-native-endian ( quot -- ) with-little-endian ; inline
