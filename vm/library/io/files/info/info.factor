USING: accessors combinators io.descriptors io.pathnames kernel math primitives ;
IN: io.files.info

SYMBOLS: +regular-file+ +directory+ +symbolic-link+ +character-device+ +block-device+ +fifo+
    +socket+ +unknown+ ;

TUPLE: file-info-tuple type size permissions ;

<PRIVATE

: mode>type ( mode -- type )
    -12 shift {
        { 1 [ +fifo+ ] }
        { 2 [ +character-device+ ] }
        { 4 [ +directory+ ] }
        { 6 [ +block-device+ ] }
        { 8 [ +regular-file+ ] }
        { 10 [ +symbolic-link+ ] }
        { 12 [ +socket+ ] }
        [ drop +unknown+ ]
    } case ;

! The offsets are those of struct stat on x86-64 Linux.
:: examine ( path function -- info )
    144 (new-byte-array) :> status
    path absolute-path >c-argument status 0 function "pp:i" (c-call)
    0 < [ "examine" path throw-os-error ] when
    status 24 CHAR: I (load) :> mode
    mode mode>type status 48 CHAR: l (load) mode file-info-tuple boa ;

PRIVATE>

: file-info ( path -- info ) "stat" (c-symbol) examine ;

: link-info ( path -- info ) "lstat" (c-symbol) examine ;

<PRIVATE

: file-type ( path/info -- type ) dup file-info-tuple? [ file-info ] unless type>> ;

PRIVATE>

: directory? ( path/info -- ? ) file-type +directory+ eq? ;

: regular-file? ( path/info -- ? ) file-type +regular-file+ eq? ;

: symbolic-link? ( path/info -- ? )
    dup file-info-tuple? [ link-info ] unless type>> +symbolic-link+ eq? ;
