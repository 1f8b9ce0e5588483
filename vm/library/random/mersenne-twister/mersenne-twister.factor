! MT19937, by Matsumoto and Nishimura.
USING: accessors arrays kernel math math.private random sequences sequences.private ;
IN: random.mersenne-twister

TUPLE: mersenne-twister { seq array } { i fixnum } ;

<PRIVATE

CONSTANT: state-size 624

:: seeded-state ( seed -- array )
    seed 0xffffffff bitand state-size [| x i |
        x -30 shift x bitxor 1812433253 fixnum*fast i + 1 + 0xffffffff bitand x
    ] map-integers nip ;

:: state-at ( i state -- x ) i state-size < [ i ] [ i state-size - ] if state nth ; inline

:: twist ( state -- )
    state-size [| i |
        i state nth 0x80000000 bitand i 1 + state state-at 0x7fffffff bitand bitor :> y
        i 397 + state state-at y 2/ bitxor y 1 bitand 0x9908b0df * bitxor i state set-nth
    ] each-integer ;

: temper ( y -- y' )
    dup -11 shift bitxor
    dup 7 shift 0x9d2c5680 bitand bitxor
    dup 15 shift 0xefc60000 bitand bitxor
    dup -18 shift bitxor ; inline

PRIVATE>

: <mersenne-twister> ( seed -- obj ) seeded-state state-size mersenne-twister boa ;

: default-mersenne-twister ( -- mersenne-twister )
    [ random-32 ] with-system-random <mersenne-twister> ;

M: mersenne-twister seed-random seeded-state >>seq state-size >>i ;

M:: mersenne-twister random-32* ( rnd -- n )
    rnd i>> state-size >= [ rnd seq>> twist 0 rnd i<< ] when
    rnd i>> rnd seq>> nth temper
    rnd [ 1 + ] change-i drop ;
