! Streams, events and graphs.
USING: alien.accessors byte-arrays destructors gpu gpu.ffi gpu.private kernel namespaces ;
IN: gpu.streams

TUPLE: gpu-event < gpu-object ;
TUPLE: gpu-graph < gpu-object ;

! On the current GPU. Its work is ordered with the default stream's, and with no other's.
: <gpu-stream> ( -- stream ) [ stream-handle cofactor_gpu_create_stream ] gpu-stream gpu-new ;

: with-gpu-stream ( stream quot -- ) current-stream swap with-variable ; inline

! Happens when the work queued so far on the current stream ends.
: record-event ( -- event ) [ stream-handle cofactor_gpu_record_event ] gpu-event gpu-new ;

! Holds back the current stream's later work until the event has happened.
:: follow-event ( event -- ) [ stream-handle event live-handle cofactor_gpu_follow_event ] gpu-do ;

: gpu-done? ( stream/event -- ? ) 0 finished? ;

: wait-for-gpu ( stream/event -- ) await ;

:: seconds-between ( start end -- seconds )
    start await end await
    8 <byte-array> :> seconds
    [ start live-handle end live-handle seconds cofactor_gpu_elapsed ] gpu-do
    seconds 0 alien-double ;

! By the GPU's clock, for the work that the quotation queues on the current stream.
:: gpu-seconds ( quot -- seconds )
    record-event [| start |
        quot call record-event [ start swap seconds-between ] with-disposal
    ] with-disposal ; inline

<PRIVATE

: begin-capture ( -- stream ) [ stream-handle cofactor_gpu_begin_capture ] gpu-stream gpu-new ;

: end-capture ( stream -- graph )
    live-handle cofactor_gpu_end_capture check-result gpu-graph new own ;

PRIVATE>

! Records the quotation's work instead of running it. The graph keeps the arrays that it uses.
:: capture-graph ( quot -- graph )
    begin-capture [| stream | stream quot with-gpu-stream stream end-capture ] with-disposal ; inline

:: replay-graph ( graph -- ) [ stream-handle graph live-handle cofactor_gpu_replay ] gpu-do ;
