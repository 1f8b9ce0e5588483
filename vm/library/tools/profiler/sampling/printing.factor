IN: tools.profiler.sampling

M: invalid-sample-rate summary
    rate>> unparse "The sample rate must be an integer from 1 to 10000, not " prepend ;

M: invalid-profile-clock summary
    clock>> unparse "profile-clock must be \"wall\" or \"cpu\", not " prepend ;

M: no-profile-data summary drop "No profile has been taken" ;

M: no-callstacks summary drop "None of a thread's samples has a callstack" ;

<PRIVATE

: write-right ( string width -- ) CHAR: \s pad-head write bl ;

:: >decimals ( x places -- string )
    x 10 places ^ * round-to-even >integer number>string places 1 + CHAR: 0 pad-head
    places cut* "." glue ;

: write-share ( time node -- )
    total-time>> dup 0 = [ 2drop 0 ] [ / 100 * ] if 2 >decimals 6 write-right ;

:: write-times ( node -- )
    node depth>> number>string 4 write-right
    node total-time>> 1000 * 1 >decimals 9 write-right
    node gc-time>> node write-share
    node jit-time>> node write-share
    node foreign-time>> node write-share
    node foreign-thread-time>> node write-share ;

: key>string ( thread/frame -- string ) dup thread? [ name>> ] when unparse-short ;

:: print-nodes ( nodes indent -- )
    nodes >alist [ second total-time>> ] inv-sort-by [
        first2 :> ( key node )
        node write-times
        indent CHAR: \s <string> write key key>string print
        node children>> indent 2 + print-nodes
    ] each ;

PRIVATE>

: profile. ( tree -- ) "depth   time ms  GC %  JIT %  FFI %   FT %" print 0 print-nodes ;
