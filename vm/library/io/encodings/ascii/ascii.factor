USING: io io.encodings kernel math ;
IN: io.encodings.ascii

SINGLETON: ascii

M: ascii encode-char drop over 0x80 < [ stream-write1 ] [ encode-error ] if ;

M: ascii decode-char drop stream-read1 dup [ dup 0x80 < [ drop replacement-char ] unless ] when ;
