! What the collector and the compiler have done so far.
USING: assocs io kernel math math.parser primitives sequences ;
IN: tools.counters

: counters ( -- alist ) (statistics) ;

: counter-value ( name -- n ) counters at ;

! How much each counter rises while the quotation runs.
:: counters-during ( ..a quot: ( ..a -- ..b ) -- ..b alist )
    counters :> before
    quot call
    counters [ over before at - ] assoc-map ; inline

: counters. ( alist -- )
    [ swap 20 CHAR: \s pad-tail write number>string 14 CHAR: \s pad-head print ] assoc-each ;
