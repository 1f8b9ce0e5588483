! Streams that a program defines, and reading into memory.
USING: accessors alien.c-types alien.data destructors io io.encodings.binary
io.encodings.string io.encodings.utf8 io.files io.streams.byte-array kernel libc math namespaces
sequences specialized-arrays tools.test ;
SPECIALIZED-ARRAY: short
IN: streams.tests

TUPLE: countdown n ;
INSTANCE: countdown input-stream
M: countdown stream-element-type drop +byte+ ;
M: countdown stream-read1 [ 1 - ] change-n n>> dup 0 < [ drop f ] when ;

{ B{ 2 1 0 } } [ 3 countdown boa stream-contents ] unit-test
{ B{ 4 3 } 2 B{ 1 0 } f }
[ 5 countdown boa [ B{ 2 } read-until 9 read read1 ] with-input-stream ] unit-test

: fill ( buffer -- count ) 4 swap input-stream get stream-read-unsafe ;

{ 4 short-array{ 1 2 } }
[ B{ 1 0 2 0 } binary [ 2 short <c-array> [ fill ] keep ] with-byte-reader ] unit-test
{ 4 B{ 1 2 3 4 } } [
    [
        B{ 1 2 3 4 5 } over binary set-file-contents
        binary [ [ 4 malloc &free [ fill ] [ 4 memory>byte-array ] bi ] with-destructors ]
        with-file-reader
    ] with-test-file
] unit-test

{ "\u{fffd}a" } [ B{ 0xf1 0x80 0xff 97 } utf8 decode ] unit-test
