IN: sbufs

TUPLE: sbuf { underlying string } { length fixnum } ;
INSTANCE: sbuf growable

: <sbuf> ( n -- sbuf ) 0 (new-string) 0 sbuf boa ; inline
: >sbuf ( seq -- sbuf ) >string dup length sbuf boa ; inline

M: sbuf push-element [ set-string-nth ] push-with ; inline
M: sbuf storage underlying>> ; inline
M: sbuf new-sequence drop 0 (new-string) dup length sbuf boa ; inline
M: sbuf new-resizable drop <sbuf> ; inline
M: sbuf like drop dup sbuf? [ >sbuf ] unless ; inline
M: sbuf equal? over sbuf? [ sequence= ] [ 2drop f ] if ;
