! A sample is { total gc jit foreign foreign-thread thread callstack }, its callstack innermost first.
IN: tools.profiler.sampling

: total-sample-count ( sample -- count ) 0 swap nth ;
: gc-sample-count ( sample -- count ) 1 swap nth ;
: jit-sample-count ( sample -- count ) 2 swap nth ;
: foreign-sample-count ( sample -- count ) 3 swap nth ;
: foreign-thread-sample-count ( sample -- count ) 4 swap nth ;
: sample-thread ( sample -- thread ) 5 swap nth ;
: sample-callstack ( sample -- array ) 6 swap nth ;

: sample-counts-slice ( sample -- counts ) 5 head-slice ;

! Takes off the outermost frame.
: unclip-callstack ( sample -- sample' callstack-top )
    [ 6 head ] [ sample-callstack unclip-last ] bi [ suffix ] dip ;

: samples>time ( samples -- seconds ) samples-per-second get-global / ;

<PRIVATE

: rate-of ( profile-data -- rate )
    latest-samples get-global eq? (profile-rate) 0 > and
    [ (profile-rate) ] [ samples-per-second get-global ] if ;

: time-by ( profile-data quot: ( sample -- count ) -- seconds )
    [ map-sum ] keepd rate-of / ; inline

PRIVATE>

: total-time* ( profile-data -- n ) [ total-sample-count ] time-by ;
: gc-time* ( profile-data -- n ) [ gc-sample-count ] time-by ;
: jit-time* ( profile-data -- n ) [ jit-sample-count ] time-by ;
: foreign-time* ( profile-data -- n ) [ foreign-sample-count ] time-by ;
: foreign-thread-time* ( profile-data -- n ) [ foreign-thread-sample-count ] time-by ;

: total-time ( -- n ) most-recent-profile-data total-time* ;
: gc-time ( -- n ) most-recent-profile-data gc-time* ;
: jit-time ( -- n ) most-recent-profile-data jit-time* ;
: foreign-time ( -- n ) most-recent-profile-data foreign-time* ;
: foreign-thread-time ( -- n ) most-recent-profile-data foreign-thread-time* ;
