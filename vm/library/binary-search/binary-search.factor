USING: kernel math math.order sequences sequences.private ;
IN: binary-search

<PRIVATE

:: search-between ( ... from to seq quot: ( ... elt -- ... <=> ) -- ... i elt )
    from to + 2/ :> middle
    middle seq nth-unsafe :> elt
    to from - 1 > [ elt quot call ] [ +eq+ ] if :> order
    order +eq+ eq? [ middle elt ]
    [ order +lt+ eq? [ from middle ] [ middle to ] if seq quot search-between ] if
    ; inline recursive

PRIVATE>

! Without a match, gives the last element that sorts before the target, or else the first.
:: search ( ... seq quot: ( ... elt -- ... <=> ) -- ... i elt )
    seq empty? [ f f ] [ 0 seq length seq quot search-between ] if ; inline

: natural-search ( obj seq -- i elt ) [ <=> ] with search ;
: sorted-index ( obj seq -- i ) natural-search drop ;
:: sorted-member? ( obj seq -- ? ) obj seq natural-search swap [ obj = ] [ drop f ] if ;
:: sorted-member-eq? ( obj seq -- ? ) obj seq natural-search swap [ obj eq? ] [ drop f ] if ;
