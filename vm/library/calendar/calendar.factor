USING: accessors arrays classes.tuple combinators kernel math math.order primitives sequences
threads ;
IN: calendar

TUPLE: duration
    { year real } { month real } { day real } { hour real } { minute real } { second real } ;

C: <duration> duration

: instant ( -- duration ) 0 0 0 0 0 0 <duration> ;
: years ( x -- duration ) instant swap >>year ;
: months ( x -- duration ) instant swap >>month ;
: days ( x -- duration ) instant swap >>day ;
: weeks ( x -- duration ) 7 * days ;
: hours ( x -- duration ) instant swap >>hour ;
: minutes ( x -- duration ) instant swap >>minute ;
: seconds ( x -- duration ) instant swap >>second ;
: milliseconds ( x -- duration ) 1000 / seconds ;
: microseconds ( x -- duration ) 1,000,000 / seconds ;
: nanoseconds ( x -- duration ) 1,000,000,000 / seconds ;

! Averages over the 400 years of the Gregorian cycle.
CONSTANT: days-per-year 365+97/400
CONSTANT: days-per-month 30+699/1600
CONSTANT: seconds-per-day 86400

<PRIVATE

: clock-seconds ( time -- x ) [ hour>> 3600 * ] [ minute>> 60 * + ] [ second>> + ] tri ;

PRIVATE>

: duration>seconds ( duration -- x )
    {
        [ year>> days-per-year * ]
        [ month>> days-per-month * + ]
        [ day>> + seconds-per-day * ]
        [ clock-seconds + ]
    } cleave ;

: duration>days ( duration -- x ) duration>seconds seconds-per-day / ;
: duration>years ( duration -- x ) duration>days days-per-year / ;
: duration>months ( duration -- x ) duration>days days-per-month / ;
: duration>hours ( duration -- x ) duration>seconds 3600 / ;
: duration>minutes ( duration -- x ) duration>seconds 60 / ;
: duration>milliseconds ( duration -- x ) duration>seconds 1000 * ;
: duration>microseconds ( duration -- x ) duration>seconds 1,000,000 * ;
: duration>nanoseconds ( duration -- x ) duration>seconds 1,000,000,000 * ;

M: duration <=> [ duration>seconds ] compare ;

M: duration >nanoseconds duration>nanoseconds >integer ;

: duration+ ( duration1 duration2 -- duration3 )
    [ tuple-slots ] bi@ [ + ] 2map duration slots>tuple ;

: duration* ( obj1 obj2 -- duration )
    dup real? [ swap ] when tuple-slots [ * ] with map duration slots>tuple ;

: before ( duration -- -duration ) -1 duration* ;

: duration- ( duration1 duration2 -- duration3 ) before duration+ ;

PART: timestamps
