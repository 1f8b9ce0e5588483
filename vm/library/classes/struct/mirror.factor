! A struct as an assoc. The keys are "underlying" and a { name type } pair for each field.
IN: classes.struct.private

TUPLE: struct-mirror { object read-only } ;
INSTANCE: struct-mirror assoc

: mirrored-fields ( mirror -- fields ) object>> class-of struct-slots ;

: field-key ( field -- key ) [ name>> ] [ type>> ] bi 2array ;

:: field-for ( key mirror -- field/f ) mirror mirrored-fields [ field-key key = ] find nip ;

M: struct-mirror >alist
    [ [ mirrored-fields [ field-key ] map ] [ object>> struct-slot-values ] bi zip ]
    [ object>> >c-ptr "underlying" swap 2array ] bi prefix ;

M: struct-mirror at* >alist at* ;
M: struct-mirror assoc-size mirrored-fields length 1 + ;

M:: struct-mirror set-at ( value key mirror -- )
    key mirror field-for [ value mirror object>> rot store-field ] when* ;

M:: struct-mirror delete-at ( key mirror -- )
    key mirror field-for [
        [ mirror object>> class-of <struct> make-mirror key of mirror object>> ] dip store-field
    ] when* ;

M: struct-mirror clear-assoc dup keys [ swap delete-at ] with each ;

M: struct make-mirror struct-mirror boa ;

IN: classes.struct
