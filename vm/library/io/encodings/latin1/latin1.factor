USING: io io.encodings kernel math ;
IN: io.encodings.latin1

SINGLETON: latin1

M: latin1 encode-char drop over 0x100 < [ stream-write1 ] [ encode-error ] if ;

M: latin1 decode-char drop stream-read1 ;
