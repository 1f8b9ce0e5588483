USING: io kernel math math.parser system ;
IN: tools.time

: benchmark ( quot -- runtime ) nano-count [ call nano-count ] dip - ; inline

: time. ( time -- ) "Running time: " write 1,000,000,000 /f number>string write " seconds" print ;

: time ( quot -- ) benchmark time. ; inline
