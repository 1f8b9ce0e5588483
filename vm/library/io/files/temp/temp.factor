USING: continuations environment io.descriptors io.directories io.pathnames kernel math math.parser
primitives sequences ;
IN: io.files.temp

: temp-directory ( -- path )
    "TMPDIR" os-env [ "/tmp" ] when-empty
    "cofactor-" "getuid" (c-symbol) ":I" (c-call) number>string append append-path
    dup make-directories ;

: temp-file ( name -- path ) temp-directory prepend-path ;

: with-temp-directory ( quot -- ) [ temp-directory ] dip with-directory ; inline

: make-temp-directory ( -- path )
    "XXXXXX" temp-file >c-argument dupd "mkdtemp" (c-symbol) "p:l" (c-call)
    0 = [ "create a directory in" temp-directory throw-os-error ] when
    0 over length 1 - (utf8>string) ;
