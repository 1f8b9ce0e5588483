! Choosing among plans by measuring them. Nothing here needs a GPU.
USING: accessors alien.accessors arrays assocs byte-arrays destructors gpu gpu.ffi
gpu.private gpu.progress io.encodings.string io.encodings.utf8 io.pathnames kernel math math.order
prettyprint sequences strings ;
IN: gpu.tuning

ERROR: no-valid-plan < gpu-invalid-argument ;

<PRIVATE

! The first choice whose value no later one beats. Values of f are left out.
:: best-pair ( choices values maximize? -- pair/f )
    choices values zip sift-values f [| best pair |
        best [ pair second best second maximize? [ > ] [ < ] if ] [ t ] if pair best ?
    ] reduce ;

:: least-time ( choice attempts quot -- time )
    attempts [ choice quot call( choice -- time ) c-real ] replicate minimum ;

PRIVATE>

! Each choice counts for the least time of its attempts.
:: pick-faster ( choices attempts quot: ( choice -- time ) -- choice )
    choices empty? [ "there are no choices" no-valid-plan ] when
    attempts c-integer 1 < [ attempts "at least one attempt" refuse ] when
    choices dup [ attempts quot least-time ] { } map-as f best-pair first ;

! The quotations take a plan. `occupancy` gives 0 or f for an invalid plan, `measure` a number or f,
! and `features` an assoc for the log. With no `measure`, the best occupancy wins.
TUPLE: tuner name occupancy measure features log maximize?
    { slack initial: 0.5 } { progress? initial: t } ;

: <tuner> ( name occupancy: ( plan -- share/f ) measure: ( plan -- value/f ) -- tuner )
    tuner new swap >>measure swap >>occupancy swap >>name ;

<PRIVATE

TUPLE: candidate plan occupancy ;

:: shortlist ( candidates slack -- candidates' )
    candidates length 8 * [ <byte-array> ] [ <byte-array> ] bi :> ( shares kept )
    candidates [ [ occupancy>> shares ] dip 8 * set-alien-double ] each-index
    shares candidates length slack kept cofactor_gpu_shortlist check-result
    [ kept swap 8 * alien-signed-8 candidates nth ] map-integers ;

:: valid-candidates ( plans tuner -- candidates )
    plans [ dup tuner occupancy>> call( plan -- share/f ) 0 or c-real candidate boa ] { } map-as
    [ occupancy>> 0 > ] filter
    [ tuner name>> ": no plan is valid" append no-valid-plan ] when-empty
    tuner slack>> c-real shortlist ;

: plain-text ( obj -- string ) dup string? [ unparse ] unless ;

: logged-value ( obj -- bytes )
    dup [ real? ] [ boolean? ] bi or [ plain-text utf8 encode ] unless 1value ;

:: open-log ( tuner -- log )
    [
        tuner log>> absolute-path tuner name>> c-text tuner maximize?>> 1 0 ? cofactor_gpu_open_log
    ] gpu-object gpu-new ;

:: log-candidate ( candidate value log tuner -- )
    candidate plan>> :> plan
    [
        log live-handle plan plain-text candidate occupancy>> value logged-value
        cofactor_gpu_log_plan
    ] gpu-do
    tuner features>> [ plan swap call( plan -- assoc ) ] [ { } ] if* [| name feature |
        [ log live-handle name plain-text feature logged-value cofactor_gpu_log_feature ] gpu-do
    ] assoc-each ;

:: show-progress ( done total tuner -- )
    tuner progress?>> [ tuner name>> done total progress-bar. ] when ;

:: measure-candidates ( candidates log/f tuner -- values )
    0 candidates length tuner show-progress
    candidates [| candidate i |
        candidate plan>> tuner measure>> call( plan -- value/f ) dup [ c-real ] when :> value
        log/f [ candidate value log/f tuner log-candidate ] when
        i 1 + candidates length tuner show-progress
        value dup float? [ dup fp-nan? [ drop f ] when ] when
    ] map-index ;

:: measured-values ( candidates tuner -- values )
    tuner log>>
    [ tuner open-log [ candidates swap tuner measure-candidates ] with-disposal ]
    [ candidates f tuner measure-candidates ] if ;

PRIVATE>

:: optimize-plan ( plans tuner -- plan value )
    plans tuner valid-candidates dup tuner measure>>
    [ tuner measured-values tuner maximize?>> ] [ [ occupancy>> ] map t ] if
    best-pair [ tuner name>> ": no plan could be measured" append no-valid-plan ] unless*
    first2 [ plan>> ] dip ;
