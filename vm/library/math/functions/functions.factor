USING: combinators generic.math kernel math math.constants math.libm math.libm.private math.order
math.private math.ratios.private primitives sequences ;
IN: math.functions

PART: rounding
PART: integers
PART: powers
PART: trigonometry
