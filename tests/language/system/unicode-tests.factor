USING: arrays kernel sequences tools.test unicode ;
IN: unicode.tests

{ "STRASSE É" "οδος σα" } [ "straße é" >upper "ΟΔΟΣ ΣΑ" >lower ] unit-test
{ "Don't Stop, Émile" "Élan vital" "" }
[ "don't STOP, émile" >title "éLAN VITAL" capitalize "" capitalize ] unit-test
{ t f t } [ "été 1" lower? "Été" lower? "ÉTÉ" upper? ] unit-test
{ { t f f } } [ "λΛ1" [ letter? ] { } map-as ] unit-test
{ { t t t f } } [ "λΛ語1" [ Letter? ] { } map-as ] unit-test
{ { t t f } } [ "7٣x" [ digit? ] { } map-as ] unit-test
{ { t t t f } } [ " \t\u{2003}x" [ blank? ] { } map-as ] unit-test
{ f t f f } [ 7 printable? 7 control? f alpha? -1 alpha? ] unit-test
{ { 101 769 } { 233 } "fi" } [ "é" nfd >array "e\u{301}" nfc >array "ﬁ" nfkc ] unit-test
{ { "e\u{301}" "x" } } [ "e\u{301}x" >graphemes ] unit-test
