IN: io.encodings

CONSTANT: replacement-char 0xfffd

ERROR: decode-error ;
ERROR: encode-error ;

GENERIC: decode-char ( stream encoding -- char/f )
GENERIC: decode-until ( seps stream encoding -- string/f sep/f )
GENERIC: decode-contents ( stream encoding -- string )
GENERIC: encode-char ( char stream encoding -- )
GENERIC: encode-string ( string stream encoding -- )
GENERIC: <decoder> ( stream encoding -- newstream )
GENERIC: <encoder> ( stream encoding -- newstream )

M:: object decode-until ( seps stream encoding -- string/f sep/f )
    V{ } clone :> chars
    [ stream encoding decode-char dup [ dup seps member? not ] [ f ] if ]
    [ chars push ] while :> sep
    sep not chars empty? and [ f ] [ chars >string ] if sep ;

M: object decode-contents [ f ] 2dip decode-until drop "" or ;

M: object encode-string '[ _ _ encode-char ] each ;

! cr is set after a line that ended in a carriage return, so that a line feed after it is skipped.
TUPLE: decoder stream code cr ;
TUPLE: encoder stream code ;

INSTANCE: decoder input-stream
INSTANCE: encoder output-stream

M: object <decoder> f decoder boa ;
M: object <encoder> encoder boa ;

<PRIVATE

: stream+code ( coder -- stream encoding ) [ stream>> ] [ code>> ] bi ; inline

: take-cr ( decoder -- ? ) dup cr>> [ f swap cr<< t ] [ drop f ] if ; inline

: without-line-feed ( string -- string' ) dup ?first CHAR: \n eq? [ rest ] when ;

PRIVATE>

M: decoder stream-element-type drop +character+ ;

M:: decoder stream-read1 ( stream -- char/f )
    stream stream+code decode-char
    stream take-cr [ dup CHAR: \n eq? [ drop stream stream-read1 ] when ] when ;

M:: decoder stream-read-until ( seps stream -- string/f sep/f )
    seps stream stream+code decode-until :> ( text sep )
    stream take-cr text and [
        text empty? sep CHAR: \n eq? and
        [ seps stream stream-read-until ] [ text without-line-feed sep ] if
    ] [ text sep ] if ;

M: decoder stream-readln [ "\r\n" swap stream-read-until CHAR: \r eq? ] keep cr<< ;

M: decoder stream-contents*
    [ stream+code decode-contents ] [ take-cr ] bi [ without-line-feed ] when ;

M: decoder stream-tell stream>> stream-tell ;
M: decoder stream-seek f >>cr stream>> stream-seek ;
M: decoder stream-seekable? stream>> stream-seekable? ;
M: decoder stream-length stream>> stream-length ;
M: decoder dispose stream>> dispose ;

M: encoder stream-element-type drop +character+ ;
M: encoder stream-write1 stream+code encode-char ;
M: encoder stream-write stream+code encode-string ;
M: encoder stream-flush stream>> stream-flush ;
M: encoder stream-tell stream>> stream-tell ;
M: encoder stream-seek stream>> stream-seek ;
M: encoder stream-seekable? stream>> stream-seekable? ;
M: encoder stream-length stream>> stream-length ;
M: encoder dispose stream>> dispose ;

: re-decode ( stream encoding -- newstream ) over decoder? [ [ stream>> ] dip ] when <decoder> ;

: re-encode ( stream encoding -- newstream ) over encoder? [ [ stream>> ] dip ] when <encoder> ;

: decode-input ( encoding -- ) input-stream [ swap re-decode ] change ;

: encode-output ( encoding -- ) output-stream [ swap re-encode ] change ;

: with-decoded-input ( encoding quot -- )
    [ input-stream get swap re-decode ] dip with-input-stream* ; inline

: with-encoded-output ( encoding quot -- )
    [ output-stream get swap re-encode ] dip with-output-stream* ; inline
