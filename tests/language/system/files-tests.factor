USING: accessors arrays byte-arrays destructors environment io io.descriptors io.directories
io.encodings io.encodings.binary io.encodings.latin1 io.encodings.string io.encodings.utf16
io.encodings.utf8 io.files io.files.info io.pathnames io.streams.byte-array io.streams.string kernel
make math namespaces sequences sorting strings tools.test ;
IN: files.tests

{ "a/c" "/c" "a/b" "../x" }
[ "a/b" "../c" append-path "/" "c" append-path "a" "./b" append-path ".." "x" append-path
    ] unit-test
{ "." "a/" "b" } [ "a" parent-directory "a/b/" parent-directory "a/b/" file-name ] unit-test
{ "/a/c" "../b" "." }
[ "/../a/./b/../c" canonicalize-path "a/../../b" canonicalize-path "a/.." canonicalize-path
    ] unit-test
{ "/x/y" { "x" "y" } } [ "/x" [ "y" absolute-path P" y" path-components ] with-directory ] unit-test

{ "é" f } [ "é" "COFACTOR_TEST"
    [ "COFACTOR_TEST" os-env ] with-os-env "COFACTOR_TEST" os-env ] unit-test

{ B{ 255 254 97 0 } "a" } [ "a" utf16 encode B{ 254 255 0 97 } utf16 decode ] unit-test
{ "a😀" { 65533 } } [ "a😀" utf16be encode utf16be decode B{ 0 220 } utf16le decode >array ] unit-test
{ B{ 233 } "é" } [ "é" latin1 encode B{ 233 } latin1 decode ] unit-test
{ 233 "€" "x" } [ "é€\r\nx" utf8 encode utf8
    [ read1 readln read-contents ] with-byte-reader ] unit-test
{ "a" 8364 } [ "a€b" utf8 encode utf8 [ "€" read-until ] with-byte-reader ] unit-test
{ 1 "é" } [ B{ 1 195 169 } binary
    [ read1 utf8 decode-input read-contents ] with-byte-reader ] unit-test
{ "ab" t } [ "ab" [ 4 0 <string> read-into [ >string ] dip ] with-string-reader ] unit-test

TUPLE: countdown n ;
INSTANCE: countdown input-stream
M: countdown stream-element-type drop +byte+ ;
M: countdown stream-read1 dup n>> 0 > [ [ 1 - ] change-n n>> ] [ drop f ] if ;
{ B{ 4 3 } B{ 2 } 1 B{ 0 } } [
    5 countdown boa [ 2 read { 1 } read-until input-stream get stream-contents* ] with-input-stream*
] unit-test

! The line ending straddles the end of the read buffer.
{ { 65535 1 } } [
    [
        65535 CHAR: x <string> "\r\ny" append "é f" utf8 set-file-contents
        "é f" utf8 file-lines [ length ] map
    ] with-test-directory
] unit-test
{ 100000 100000 } [
    [| path |
        100000 <byte-array> path binary set-file-contents
        path file-info size>> path binary [ 200000 read length ] with-file-reader
    ] with-test-file
] unit-test
{ B{ 1 9 3 } 3 } [
    [| path |
        path binary [ B{ 1 2 3 } write 1 seek-absolute seek-output 9 write1 ] with-file-writer
        path binary [ input-stream get stream-length read-contents swap ] with-file-reader
    ] with-test-file
] unit-test
{ { "b" "a" } } [
    [| path |
        { "a" "b" } path utf8 set-file-lines path utf8
        [ reverse ] change-file-lines path utf8 file-lines
    ] with-test-file
] unit-test
{ { "b" "c" } f } [
    [
        "d" make-directory "d/a" touch-file "d/a" "d/b" move-file "d/b" "d/c" copy-file
        "d" directory-files sort "d" delete-tree "d" file-exists?
    ] with-test-directory
] unit-test
[ "x" "/dev/full" utf8 set-file-contents ] [ os-error? ] must-fail-with
[ "/" utf8 file-contents ] [ os-error? ] must-fail-with
