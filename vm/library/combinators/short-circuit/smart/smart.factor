USING: arrays combinators.short-circuit kernel math primitives quotations sequences ;
IN: combinators.short-circuit.smart

ERROR: cannot-determine-arity ;

<PRIVATE

: arity ( quots -- n ) first (infer) [ cannot-determine-arity ] when - 1 + ;

PRIVATE>

MACRO: && ( quots -- quot ) dup arity \ n&& 3array >quotation ;
MACRO: || ( quots -- quot ) dup arity \ n|| 3array >quotation ;
