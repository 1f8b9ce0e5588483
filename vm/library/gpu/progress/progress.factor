! The progress bar of the autotuner and of k-means. It goes to the error stream.
USING: io kernel math math.order math.parser sequences strings ;
IN: gpu.progress

<PRIVATE

CONSTANT: bar-width 30

: bar-text ( done total -- string )
    [ bar-width * ] [ 1 max ] bi* /i CHAR: # <string> bar-width CHAR: \s pad-tail ;

PRIVATE>

! Redraws the line, and ends it once all is done.
:: progress-bar. ( label done total -- )
    [
        "\r" write label write " [" write done total bar-text write "] " write
        done number>string write "/" write total number>string write
        done total = [ nl ] when flush
    ] with-output>error ;
