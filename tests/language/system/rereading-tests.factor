! A file that is read again forgets what it no longer defines.
USING: arrays classes generic.single io.directories io.encodings.utf8 io.files io.streams.string
eval kernel parser sequences tools.test vocabs.loader words ;
IN: rereading.tests

: read-text ( text -- )
    "USING: arrays kernel strings ; IN: reread " prepend <string-reader> "same" parse-stream drop ;

: named ( name -- word/f ) "reread" lookup-word ;

{ t } [ ": a ( -- ) ; TUPLE: b ;" read-text "a" named word? ] unit-test
{ f f f } [ ": c ( -- ) ;" read-text "a" named "b" named "b?" named ] unit-test

{ t } [ "MIXIN: m INSTANCE: array m" read-text { } "m" named instance? ] unit-test
{ f t } [ "MIXIN: m INSTANCE: string m" read-text { } "" [ "m" named instance? ] bi@ ] unit-test

{ 1 } [ "GENERIC: g ( x -- y ) M: array g drop 1 ;" read-text { } "g" named execute ] unit-test
[ "GENERIC: g ( x -- y )" read-text { } "g" named execute ] [ no-method? ] must-fail-with

! IN: alone does not stand for the vocabulary's file. Resources lie beside the roots.
{ 5 "data" } [
    [
        "extra/entered" make-directories "extra" add-vocab-root
        "IN: entered CONSTANT: n 5" "extra/entered/entered.factor" utf8 set-file-contents
        "data" "extra/entered/d.txt" utf8 set-file-contents
        "IN: entered USE: entered n" eval( -- n )
        "resource:extra/entered/d.txt" utf8 file-contents
    ] with-test-directory
] unit-test
