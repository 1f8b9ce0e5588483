USING: accessors concurrency.conditions continuations kernel math sequences threads vectors ;
IN: concurrency.mailboxes

! The messages are those of data from index head on. Selective waiters may pass over a message,
! so each one wakes them all; of the others it wakes one.
TUPLE: mailbox data head waiters selective-waiters ;

: <mailbox> ( -- mailbox ) V{ } clone 0 V{ } clone V{ } clone mailbox boa ; inline

: mailbox-empty? ( mailbox -- bool ) [ head>> ] [ data>> length ] bi = ; inline

GENERIC: mailbox-put ( obj mailbox -- )

M: mailbox mailbox-put
    [ data>> push ] [ waiters>> notify-latest ] [ selective-waiters>> notify-all ] tri yield ;

<PRIVATE

:: await-message ( mailbox timeout -- )
    timeout deadline :> limit
    [ mailbox mailbox-empty? ] [ mailbox waiters>> limit "mailbox" wait-until ] while ;

:: drop-taken ( mailbox -- )
    mailbox head>> 2 * mailbox data>> length >= [
        0 mailbox head>> mailbox data>> delete-slice
        0 mailbox head<<
    ] when ;

:: take-oldest ( mailbox -- obj )
    mailbox head>> mailbox data>> nth
    f mailbox head>> mailbox data>> set-nth
    mailbox [ 1 + ] change-head drop-taken ;

:: take-matching ( mailbox limit pred -- obj )
    mailbox head>> mailbox data>> [ pred call( obj -- ? ) ] find-from :> ( i obj )
    i [ i mailbox data>> remove-nth! drop obj ] [
        mailbox selective-waiters>> limit "mailbox" wait-until
        mailbox limit pred take-matching
    ] if ;

PRIVATE>

: mailbox-peek ( mailbox -- obj ) [ head>> ] [ data>> ] bi nth ;

: mailbox-get-timeout ( mailbox timeout -- obj ) dupd await-message take-oldest ;

: mailbox-get ( mailbox -- obj ) f mailbox-get-timeout ;

: mailbox-get-all-timeout ( mailbox timeout -- seq )
    dupd await-message '[ _ dup mailbox-empty? not ] [ take-oldest ] V{ } produce-as nip ;

: mailbox-get-all ( mailbox -- seq ) f mailbox-get-all-timeout ;

: mailbox-get-timeout? ( mailbox timeout pred -- obj ) [ deadline ] dip take-matching ;

: mailbox-get? ( mailbox pred -- obj ) f swap mailbox-get-timeout? ;

: while-mailbox-empty ( mailbox quot -- ) [ '[ _ mailbox-empty? ] ] dip while ; inline

! An error in a linked thread becomes a message to its supervisor.
TUPLE: linked-error error thread ;

C: <linked-error> linked-error

: ?linked ( message -- message ) dup linked-error? [ rethrow ] when ;

TUPLE: linked-thread < thread supervisor ;

M: linked-thread error-in-thread [ <linked-error> ] [ supervisor>> ] bi mailbox-put ;

: spawn-linked-to ( quot name mailbox -- thread )
    [ linked-thread new-thread ] dip >>supervisor dup (spawn) ;
