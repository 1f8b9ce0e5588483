! Everything the VM itself implements. A PRIMITIVE: is a C++ function, a JIT intrinsic or a native
! macro of the same name. Those marked unsafe trust the types and bounds of their inputs.

IN: kernel

PRIMITIVE: drop ( x -- )
PRIMITIVE: 2drop ( x y -- )
PRIMITIVE: 3drop ( x y z -- )
PRIMITIVE: 4drop ( w x y z -- )
PRIMITIVE: 5drop ( v w x y z -- )
PRIMITIVE: dup ( x -- x x )
PRIMITIVE: 2dup ( x y -- x y x y )
PRIMITIVE: 3dup ( x y z -- x y z x y z )
PRIMITIVE: 4dup ( w x y z -- w x y z w x y z )
PRIMITIVE: dupd ( x y -- x x y )
PRIMITIVE: nip ( x y -- y )
PRIMITIVE: 2nip ( x y z -- z )
PRIMITIVE: 3nip ( w x y z -- z )
PRIMITIVE: 4nip ( v w x y z -- z )
PRIMITIVE: 5nip ( u v w x y z -- z )
PRIMITIVE: nipd ( x y z -- y z )
PRIMITIVE: 2nipd ( w x y z -- y z )
PRIMITIVE: 3nipd ( v w x y z -- y z )
PRIMITIVE: over ( x y -- x y x )
PRIMITIVE: 2over ( x y z -- x y z x y )
PRIMITIVE: overd ( x y z -- x y x z )
PRIMITIVE: pick ( x y z -- x y z x )
PRIMITIVE: pickd ( w x y z -- w x y w z )
PRIMITIVE: reach ( w x y z -- w x y z w )
PRIMITIVE: tuck ( x y -- y x y )
PRIMITIVE: swap ( x y -- y x )
PRIMITIVE: swapd ( x y z -- y x z )
PRIMITIVE: rot ( x y z -- y z x )
PRIMITIVE: -rot ( x y z -- z x y )
PRIMITIVE: rotd ( w x y z -- x y w z )
PRIMITIVE: -rotd ( w x y z -- y w x z )
PRIMITIVE: roll ( w x y z -- x y z w )
PRIMITIVE: -roll ( w x y z -- z w x y )
PRIMITIVE: spin ( x y z -- z y x )
PRIMITIVE: 4spin ( w x y z -- z y x w )

PRIMITIVE: call ( callable -- )
PRIMITIVE: execute ( word -- )
PRIMITIVE: if ( ..a ? true: ( ..a -- ..b ) false: ( ..a -- ..b ) -- ..b )
PRIMITIVE: curry ( obj quot -- curry )
PRIMITIVE: compose ( quot1 quot2 -- compose )
PRIMITIVE: eq? ( obj1 obj2 -- ? )
PRIMITIVE: (clone) ( obj -- newobj )
PRIMITIVE: new ( class -- tuple )
PRIMITIVE: boa ( slots... class -- tuple )
PRIMITIVE: identity-hashcode ( obj -- code )
PRIMITIVE: get-datastack ( -- array )
PRIMITIVE: get-callstack ( -- callstack )
PRIMITIVE: clear ( -- )

IN: combinators

PRIMITIVE: cond ( assoc -- )
PRIMITIVE: case ( obj assoc -- )
PRIMITIVE: cleave ( x seq -- )
PRIMITIVE: 2cleave ( x y seq -- )
PRIMITIVE: 3cleave ( x y z seq -- )
PRIMITIVE: 4cleave ( w x y z seq -- )
PRIMITIVE: spread ( objs... seq -- )

IN: classes

PRIMITIVE: class-of ( object -- class )

IN: math

PRIMITIVE: float>bits ( x -- n )
PRIMITIVE: bits>float ( n -- x )
PRIMITIVE: double>bits ( x -- n )
PRIMITIVE: bits>double ( n -- x )

IN: math.private

! All unsafe. The fast forms wrap at 60 bits.
PRIMITIVE: fixnum+fast ( x y -- z )
PRIMITIVE: fixnum-fast ( x y -- z )
PRIMITIVE: fixnum*fast ( x y -- z )
PRIMITIVE: fixnum-shift-fast ( x y -- z )
PRIMITIVE: fixnum-bitand ( x y -- z )
PRIMITIVE: fixnum-bitor ( x y -- z )
PRIMITIVE: fixnum-bitxor ( x y -- z )
PRIMITIVE: fixnum< ( x y -- ? )
PRIMITIVE: fixnum<= ( x y -- ? )
PRIMITIVE: fixnum> ( x y -- ? )
PRIMITIVE: fixnum>= ( x y -- ? )
PRIMITIVE: fixnum-min ( x y -- z )
PRIMITIVE: fixnum-max ( x y -- z )
! 0 <= x < y in one comparison, for y >= 0.
PRIMITIVE: fixnum-below? ( x y -- ? )
PRIMITIVE: fixnum>float ( x -- y )
! Truncates; the result must fit.
PRIMITIVE: float>fixnum ( x -- y )
PRIMITIVE: float-sqrt ( x -- y )
PRIMITIVE: float-abs ( x -- y )
! The mode is a literal: 0 to the nearest even, 1 down, 2 up, 3 toward zero.
PRIMITIVE: float-round ( x mode -- y )

! On any integers. A result that fits is always a fixnum. Division by zero is an error.
PRIMITIVE: integer+ ( x y -- z )
PRIMITIVE: integer- ( x y -- z )
PRIMITIVE: integer* ( x y -- z )
PRIMITIVE: integer/i ( x y -- z )
PRIMITIVE: integer-mod ( x y -- z )
PRIMITIVE: integer/f ( x y -- z )
PRIMITIVE: integer-bitand ( x y -- z )
PRIMITIVE: integer-bitor ( x y -- z )
PRIMITIVE: integer-bitxor ( x y -- z )
PRIMITIVE: integer-shift ( x n -- y )
PRIMITIVE: integer-compare ( x y -- -1/0/1 )
PRIMITIVE: integer-gcd ( x y -- d )
! The least a for which a * x is their gcd, modulo y.
PRIMITIVE: integer-cofactor ( x y -- a )
PRIMITIVE: integer-bit-count ( x -- n )
PRIMITIVE: integer-bit ( x n -- bit )
PRIMITIVE: integer-power ( x n -- y )
PRIMITIVE: integer-power-mod ( x n m -- y )
PRIMITIVE: integer-square-root ( x -- y )
PRIMITIVE: integer-prime? ( x -- ? )
PRIMITIVE: integer>float ( x -- y )
PRIMITIVE: integer>bignum ( x -- y )
! Keeps the low 60 bits.
PRIMITIVE: integer>low-fixnum ( x -- y )
PRIMITIVE: float>integer ( x -- y )
PRIMITIVE: (integer>string) ( n radix -- string )
! Decimal, in the shortest form that reads back the same, with 1/0., -1/0. and 0/0. too.
PRIMITIVE: (float>string) ( x -- string )
! The whole literal syntax. Prefixes such as 0x count only in radix 10.
PRIMITIVE: (string>number) ( string radix -- n/f )

IN: memory

PRIMITIVE: gc ( -- )
PRIMITIVE: minor-gc ( -- )
PRIMITIVE: size ( obj -- n )
PRIMITIVE: pin ( byte-array -- )
PRIMITIVE: unpin ( byte-array -- )
PRIMITIVE: add-finalizer ( object address function -- )
PRIMITIVE: remove-finalizer ( object -- )

IN: primitives

! Apart from the others, since math.functions has a word of this name.
PRIMITIVE: integer-log2 ( x -- n )

! The retain stack. Uses must balance within one word or quotation.
PRIMITIVE: >r ( x -- )
PRIMITIVE: r> ( -- x )
PRIMITIVE: load-locals ( values... n -- )
PRIMITIVE: get-local ( depth -- value )
PRIMITIVE: take-local ( depth -- value )
PRIMITIVE: drop-locals ( n -- )

! Objects. Indexes count from 0. The accessors are unsafe.
PRIMITIVE: (length) ( array/string/byte-array -- n )
PRIMITIVE: (array-nth) ( n array -- elt )
PRIMITIVE: (set-array-nth) ( elt n array -- )
PRIMITIVE: (string-nth) ( n string -- ch )
! ch must be a fixnum from 0 to 0xffffff.
PRIMITIVE: (set-string-nth) ( ch n string -- )
PRIMITIVE: (tuple-slot) ( tuple n -- value )
PRIMITIVE: (set-tuple-slot) ( value tuple n -- )
PRIMITIVE: (tuple-size) ( tuple -- n )
! Like boa, with no slot checks. The class is a literal.
PRIMITIVE: (boa) ( slots... class -- tuple )
! n is a literal.
PRIMITIVE: (narray) ( elts... n -- array )
! These check their inputs.
PRIMITIVE: (new-array) ( n elt -- array )
PRIMITIVE: (new-string) ( n ch -- string )
PRIMITIVE: (new-byte-array) ( n -- byte-array )
! Its bytes are whatever lay in the heap, so the caller must store every one.
PRIMITIVE: (new-uncleared-bytes) ( n -- byte-array )
! A copy of an array, string or byte array with another length, padded with f or 0.
PRIMITIVE: (resize) ( n seq -- seq' )
! Between two arrays, two strings or two byte arrays, which may overlap. Checks its inputs.
PRIMITIVE: (copy) ( src from dst to count -- )
! For two arrays, two strings or two byte arrays.
PRIMITIVE: (append) ( seq1 seq2 -- newseq )
! These two are for two strings or two byte arrays.
PRIMITIVE: (bytes-search) ( from seq subseq -- i/f )
PRIMITIVE: (bytes-compare) ( seq1 seq2 -- -1/0/1 )
PRIMITIVE: (bytes-hash) ( string/byte-array -- code )
! Invalid input decodes to U+FFFD.
PRIMITIVE: (utf8>string) ( byte-array from to -- string )
PRIMITIVE: (string>utf8) ( string -- byte-array )
! Takes the array over.
PRIMITIVE: (array>quotation) ( array -- quot )
PRIMITIVE: (quotation>array) ( quot -- array )

! Memory outside the tagged heap. base is a byte array, or f when offset is an address. The kind is
! a literal character: b B h H i I l L (signed and unsigned integers of 1, 2, 4 and 8 bytes), f or
! d. Values must already be integers or floats, and offsets fixnums. Unsafe.
PRIMITIVE: (load) ( base offset kind -- value )
PRIMITIVE: (store) ( value base offset kind -- )
! Calls C. The signature is a literal string: a kind for each argument, a colon, and the result's
! kind or v. An argument of kind p takes two values, base and offset, and its base stays put during
! the call. The address is a fixnum. At most 32 arguments. Variadic callees work.
! model/c_signature.hpp tells how structs are spelled and passed.
PRIMITIVE: (c-call) ( args... address signature -- result... )
! Gives an address for C to call, or 0 if there is no memory. The body takes the address of a frame,
! and finds the arguments and leaves the result at these offsets: an array for each, of one offset
! for each register that it takes.
PRIMITIVE: (make-callback) ( body signature -- address )
PRIMITIVE: (callback-offsets) ( signature -- arguments result )
PRIMITIVE: (free-callback) ( address -- )
! A symbol of the executable or its libraries (libc, libm), or 0. Folded when the name is a literal.
PRIMITIVE: (c-symbol) ( name -- address )

! Cells are roots. 0 holds the name stack, which errors and snapshots restore. 1 holds the running
! thread, 2 its id and 3 the profiler's label id (both fixnums); 4 to 14 are the library's, and
! 15 is the scheduler's. The number is a literal.
PRIMITIVE: (cell) ( n -- value )
PRIMITIVE: (set-cell) ( value n -- )

! Control. A snapshot is a copy of the data, retain and call stacks, the error handlers and the
! name stack. (capture) gives a snapshot and f; each time that is resumed, it gives a value and t.
PRIMITIVE: (capture) ( -- snapshot/value resumed? )
! Unwinds C frames to reach the snapshot; an error if its C frames have returned.
PRIMITIVE: (continue) ( value snapshot -- * )
! Leaves the running thread's C frames waiting. For the scheduler, once for each snapshot.
PRIMITIVE: (switch) ( value snapshot -- * )
! As (switch), to empty stacks with no handler. The quotation must catch errors and never return.
PRIMITIVE: (start-thread) ( quot -- * )
! The same, in place of the present C frames.
PRIMITIVE: (start-first-thread) ( quot -- * )
PRIMITIVE: (throw) ( error -- * )
! Keeps the callstack of the latest throw, if this is the same error.
PRIMITIVE: (rethrow) ( error -- * )
! Calls quot and pushes f; after an error, puts back the top n values and pushes the error and t.
PRIMITIVE: (catch) ( quot n -- ? )
! How many values a call of quot may consume.
PRIMITIVE: (reach) ( quot -- n )
! Folded when the quotation is known, so that macros can take the results.
PRIMITIVE: (infer) ( quot -- inputs outputs terminates? )
! Makes it an error to touch anything under the top n values, until (lower-floor).
PRIMITIVE: (raise-floor) ( n -- old-floor )
! Also gives the number of values above the raised floor.
PRIMITIVE: (lower-floor) ( old-floor -- n )
! Never inlined.
PRIMITIVE: (call) ( callable -- )
PRIMITIVE: (execute) ( word -- )
! For a macro whose arguments are known only at run time.
PRIMITIVE: (expand) ( args... macro -- quot )
PRIMITIVE: (set-datastack) ( array -- )
! The innermost frames at the latest throw.
PRIMITIVE: (error-callstack) ( -- callstack )
! { word path line } for each frame, innermost first, with inlined words and without the library's
! inlined combinators. The argument may be a snapshot too.
PRIMITIVE: (callstack-frames) ( callstack -- frames )
PRIMITIVE: (in-callback?) ( -- ? )

! The process.
PRIMITIVE: (arguments) ( -- array )
! Finishes any recording. Flushes C's streams but not Factor's.
PRIMITIVE: (exit) ( status -- * )
! These three tell the profiler, if it is listening.
PRIMITIVE: (program-read) ( -- )
PRIMITIVE: (thread-spawned) ( name id -- )
PRIMITIVE: (thread-ended) ( thread id -- )
PRIMITIVE: (nano-count) ( -- ns )
! Blocks the whole VM, as a wait; ends early on Ctrl-C, or when one of the pollfd structs is ready.
PRIMITIVE: (wait) ( ns/f byte-array -- )
! When on, Ctrl-C throws an interrupted error instead of ending the process.
PRIMITIVE: (catch-interrupts) ( ? -- )
! { { name value } ... }: GC counts and times, compile time, code size, versions.
PRIMITIVE: (statistics) ( -- alist )
! With f, all the code there is.
PRIMITIVE: (disassemble) ( word/f -- string )

! Words. Slots: 0 name, 1 vocabulary name, 2 definition, 3 declared effect, 4 properties and
! 5 global value (both the library's, f at first), 6 a constant's value. Only 4 and 5 may be set.
PRIMITIVE: (word-slot) ( word n -- value )
PRIMITIVE: (set-word-slot) ( value word n -- )
! "undefined", "compound", "primitive", "symbol", "constant", "macro", "generic" or "method".
PRIMITIVE: (word-kind) ( word -- string )
! "inline", "recursive", "parsing", "delimiter", "final", "error", "foldable", "flushable",
! "deprecated" or "generated", which hides a word from callstacks and profiles.
PRIMITIVE: (word-flag?) ( word flag -- ? )
PRIMITIVE: (set-word-flag) ( word flag -- )
PRIMITIVE: (word-location) ( word -- path/f line/f )
! The text of the definition as it was read.
PRIMITIVE: (word-source) ( word -- string/f )
PRIMITIVE: (uninterned-word) ( name -- word )
PRIMITIVE: (copy-primitive) ( primitive -- uninterned-word )
PRIMITIVE: (create-word) ( name vocab-name -- word )
PRIMITIVE: (lookup-word) ( name vocab-name -- word/f )
! The effect may be f, which keeps the old one. These clear the flags; a method stays a method.
PRIMITIVE: (define) ( word quot effect/f -- )
PRIMITIVE: (define-macro) ( word quot effect -- )
PRIMITIVE: (define-symbol) ( word -- )
PRIMITIVE: (define-constant) ( word value -- )
! Words, classes and methods.
PRIMITIVE: (forget) ( word -- )
! Compiled code calls this once a redefined word has run often enough to be inlined again.
PRIMITIVE: (settle) ( word -- )

! Generic words. dispatch is a stack position, or the variable of a hook.
PRIMITIVE: (define-generic) ( word dispatch effect -- )
PRIMITIVE: (generic-dispatch) ( generic -- dispatch )
PRIMITIVE: (create-method) ( class generic -- method )
! { { class method } ... }, most specific first.
PRIMITIVE: (own-methods) ( generic -- alist )
! The method for obj if its type decides that, or else some other word; f for no generic word.
PRIMITIVE: (dispatch-target) ( obj generic -- word/f )
PRIMITIVE: (method-owner) ( method -- class generic )
PRIMITIVE: (next-method) ( method -- )
PRIMITIVE: (dispatch) ( ... obj generic -- ... )

! Classes are words, anonymous ones too. The kind is f, "builtin", "tuple", "union", "mixin",
! "intersection", "complement", "predicate" or "singleton".
PRIMITIVE: (class-kind) ( obj -- string/f )
PRIMITIVE: (superclass) ( class -- class/f )
PRIMITIVE: (class-members) ( class -- array )
! { { name class initial read-only? } ... }, inherited slots first.
PRIMITIVE: (class-slots) ( class -- array )
PRIMITIVE: (class-predicate) ( class -- quot )
PRIMITIVE: (class<=) ( class1 class2 -- ? )
PRIMITIVE: (classes-intersect?) ( class1 class2 -- ? )
PRIMITIVE: (anonymous-class) ( members kind -- class )
! For unions, mixins, intersections and singletons.
PRIMITIVE: (define-class) ( word members kind -- )
PRIMITIVE: (define-predicate-class) ( word superclass quot -- )
! The slots are the class's own, written as in TUPLE:. Defines the accessors too.
PRIMITIVE: (define-tuple-class) ( word superclass slots -- )
! What new and boa run in place of their own work.
PRIMITIVE: (set-constructors) ( class new-quot boa-quot -- )
PRIMITIVE: (define-accessors) ( slot-name -- )
PRIMITIVE: (add-instance) ( class mixin -- )
PRIMITIVE: (remove-instance) ( class mixin -- )
! 0 for no, 1 for yes, 2 when it depends on more than the object's type.
PRIMITIVE: (type-test) ( obj class -- n )

! Vocabularies are known by name.
PRIMITIVE: (require) ( name -- )
PRIMITIVE: (reload) ( name -- )
PRIMITIVE: (vocab-names) ( -- loaded )
PRIMITIVE: (builtin-vocab-names) ( -- names )
PRIMITIVE: (vocab-words) ( name -- array/f )
PRIMITIVE: (vocab-main) ( name -- word/f )
PRIMITIVE: (forget-vocab) ( name -- )
! Those whose files differ from what was read, each after those that it uses.
PRIMITIVE: (changed-vocabs) ( -- names )
PRIMITIVE: (create-vocab) ( name -- )
! 0 if its file has not been read, 1 while it is being read, and 2 afterwards.
PRIMITIVE: (vocab-state) ( name -- n )
! Reads the vocabulary's on-demand part.
PRIMITIVE: (complete-vocab) ( name -- )
! Reads the deferred vocabulary that the word belongs to.
PRIMITIVE: (replace-stand-in) ( word -- )
! Gives f if the folder holds no tree of Factor's.
PRIMITIVE: (set-factor-home) ( path -- ? )
PRIMITIVE: (tree-roots) ( -- paths )

! The reader. A lexer is a tuple that C++ shares. The text is a string, or the bytes of a file.
PRIMITIVE: (new-lexer) ( text path -- lexer )
PRIMITIVE: (next-line) ( lexer -- )
! Skips comments.
PRIMITIVE: (scan-token) ( lexer -- string/f )
PRIMITIVE: (scan-raw-token) ( lexer -- string/f )
! From the lexer's column to the closing quote.
PRIMITIVE: (scan-string) ( lexer -- string )
PRIMITIVE: (unescape) ( string -- string' )
! A manifest is a search path and a current vocabulary. With auto-use?, a unique public word is
! found without USING:.
PRIMITIVE: (new-manifest) ( auto-use? -- manifest )
PRIMITIVE: (free-manifest) ( manifest -- )
PRIMITIVE: (manifest-words) ( manifest -- words )
PRIMITIVE: (manifest-main) ( manifest -- word/f )
PRIMITIVE: (manifest-vocab) ( manifest -- name/f )
! Reads to the end of the text. Errors come wrapped in a lexer-error.
PRIMITIVE: (parse) ( lexer manifest -- quot )
! Reads one top-level token, with all that it consumes, onto the vector; f at the end of the text.
PRIMITIVE: (parse-step) ( accum lexer manifest -- more? )
PRIMITIVE: (manifest-vocabs) ( manifest -- names )
PRIMITIVE: (copy-manifest) ( from to -- )
! The rest are for parsing words, and use the manifest in the variable of that name.
PRIMITIVE: (current-manifest) ( -- manifest )
! Assocs from names to words or locals, which hide the search path.
PRIMITIVE: (extra-words) ( -- assocs )
PRIMITIVE: (set-extra-words) ( assocs -- )
! Starts a definition of the word at the lexer's line.
PRIMITIVE: (locate-word) ( word -- )
PRIMITIVE: (locate-class) ( word -- )
! Says which method call-next-method is in.
PRIMITIVE: (set-method) ( method/f -- )
PRIMITIVE: (new-local-id) ( -- n )
! Calls quot as the reader of a form with locals.
PRIMITIVE: (inside-locals) ( quot -- result )
! Turns the placeholders of locals into code, unless an outer form will.
PRIMITIVE: (lower-locals) ( quot -- quot' )
PRIMITIVE: (search) ( name -- word/f )
! A word or number, or a no-word-error.
PRIMITIVE: (parse-datum) ( token -- word/number )
PRIMITIVE: (use-vocab) ( name -- )
PRIMITIVE: (create-word-in) ( name -- word )
PRIMITIVE: (last-word) ( -- word/f )
PRIMITIVE: (set-last-word) ( word/f -- )
PRIMITIVE: (scan-object) ( lexer -- object )
PRIMITIVE: (parse-until) ( end lexer -- vector )
! As (parse-until), keeping line numbers and giving :> a scope.
PRIMITIVE: (parse-quotation) ( end lexer -- quot )
! From just after the opening parenthesis.
PRIMITIVE: (parse-effect) ( lexer -- effect )
! Reads to ; with the effect's inputs as locals.
PRIMITIVE: (parse-locals-body) ( effect lexer -- quot )
PRIMITIVE: (run-syntax) ( accum word -- accum )
! The code that fills the holes of a quotation.
PRIMITIVE: (fry) ( quot -- quot' )
