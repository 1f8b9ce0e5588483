! Words that check their inputs and outputs against the classes in their stack effects.
USING: accessors classes combinators effects effects.parser kernel locals.parser make quotations
sequences slots.private words ;
IN: typed

TUPLE: type-mismatch-error value expected-type word expected-types ;

ERROR: input-mismatch-error < type-mismatch-error ;
ERROR: output-mismatch-error < type-mismatch-error ;

PREDICATE: typed-word < word "typed-def" word-prop >boolean ;

<PRIVATE

:: check-input ( value class word classes -- value' )
    value class instance? [ value ]
    [ value class coerce-number [ value class word classes input-mismatch-error ] unless* ] if
    ; inline

:: check-output ( value class word classes -- value' )
    value class instance? [ value ]
    [ value class coerce-number [ value class word classes output-mismatch-error ] unless* ] if
    ; inline

: typed? ( classes -- ? ) [ object eq? not ] any? ;

:: checks, ( word classes checker -- )
    classes typed? [
        classes [| class |
            class object eq? [ [ ] ]
            [ [ class literalize , word literalize , classes , checker , ] [ ] make ] if
        ] map , \ spread ,
    ] when ;

PRIVATE>

:: define-typed ( word def effect -- )
    effect effect-in-types :> inputs
    effect effect-out-types :> outputs
    word [
        word inputs \ check-input checks, def , \ call , word outputs \ check-output checks,
    ] [ ] make effect define-declared
    word def "typed-def" set-word-prop ;

SYNTAX: TYPED: (:) define-typed ;
SYNTAX: TYPED:: (::) define-typed ;
