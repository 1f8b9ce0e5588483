USING: accessors concurrency.mailboxes kernel threads ;
IN: concurrency.messaging

GENERIC: send ( message thread -- )

: mailbox-of ( thread -- mailbox ) [ [ <mailbox> ] unless* dup ] change-mailbox drop ;

M: thread send mailbox-of mailbox-put ;

: my-mailbox ( -- mailbox ) self mailbox-of ;

: receive-timeout ( timeout -- message ) my-mailbox swap mailbox-get-timeout ?linked ;

: receive ( -- message ) f receive-timeout ;

: receive-if-timeout ( timeout pred -- message ) [ my-mailbox ] 2dip mailbox-get-timeout? ?linked ;

: receive-if ( pred -- message ) f swap receive-if-timeout ;

: spawn-linked ( quot name -- thread ) my-mailbox spawn-linked-to ;

TUPLE: synchronous < identity-tuple data sender ;

TUPLE: reply data tag ;

ERROR: cannot-send-synchronous-to-self message thread ;

:: send-synchronous-timeout ( message timeout thread -- reply )
    thread self eq? [ message thread cannot-send-synchronous-to-self ] when
    message self synchronous boa :> request
    request thread send
    timeout [ dup reply? [ tag>> request eq? ] [ drop f ] if ] receive-if-timeout data>> ;

: send-synchronous ( message thread -- reply ) f swap send-synchronous-timeout ;

: reply-synchronous ( message synchronous -- ) [ reply boa ] [ sender>> ] bi send ;

: handle-synchronous ( quot: ( ... message -- ... reply ) -- )
    receive [ data>> swap call ] keep reply-synchronous ; inline
