"""Factor's arithmetic, modelled on Python's integers, fractions and floats."""

import math
import operator
import struct
from collections.abc import Callable
from fractions import Fraction

Real = int | Fraction | float

FIXNUM_LIMIT = 2**59
MOST_BITS = 2000


class Thrown(Exception):
    """An error that the Factor program throws, by the name of its class."""

    def __init__(self, name: str, value: Real = 0) -> None:
        super().__init__(name)
        self.name = name
        self.value = value


class Unspecified(Exception):
    """The model has no opinion, or the run is too costly: leave it out."""


def is_fixnum(x: Real) -> bool:
    return isinstance(x, int) and -FIXNUM_LIMIT <= x < FIXNUM_LIMIT


def normal(x: Real) -> Real:
    if isinstance(x, float):
        return x
    if max(x.numerator.bit_length(), x.denominator.bit_length()) > MOST_BITS:
        raise Unspecified
    return x.numerator if x.denominator == 1 else x


def to_float(x: Real) -> float:
    try:
        return float(x)
    except OverflowError:
        return math.inf if x > 0 else -math.inf


def to_integer(x: Real) -> int:
    if isinstance(x, float) and not math.isfinite(x):
        raise Unspecified
    return math.trunc(x)


def either_float(x: Real, y: Real) -> bool:
    return isinstance(x, float) or isinstance(y, float)


def contagious(function: Callable) -> Callable:
    """With one float, both inputs become floats."""
    return lambda x, y: function(*map(to_float, (x, y))) if either_float(x, y) else function(x, y)


def bounded(function: Callable) -> Callable:
    return lambda *inputs: normal(function(*inputs))


add = bounded(contagious(operator.add))
subtract = bounded(contagious(operator.sub))
multiply = bounded(contagious(operator.mul))
less = contagious(operator.lt)


def float_divide(x: Real, y: Real) -> float:
    if y == 0 and not either_float(x, y):
        x = sign(x)
    if either_float(x, y) or y == 0:
        x, y = to_float(x), to_float(y)
        return x / y if y != 0 else x * math.copysign(math.inf, y)
    if x == 0 and y < 0:
        raise Unspecified
    return to_float(Fraction(x) / y)


def divide(x: Real, y: Real) -> Real:
    if either_float(x, y):
        return float_divide(x, y)
    if y == 0:
        raise Thrown("division-by-zero")
    return normal(Fraction(x) / y)


def quotient(x: Real, y: Real) -> int:
    return to_integer(divide(x, y))


def modulo(x: Real, y: Real) -> Real:
    if not either_float(x, y):
        return normal(x - quotient(x, y) * y)
    x, y = to_float(x), to_float(y)
    return math.nan if y == 0 or math.isinf(x) else math.fmod(x, y)


def remainder(x: int, y: int) -> int:
    if y < 0:
        raise Unspecified
    quotient(x, y)
    return x % y


def sign(x: Real) -> int:
    return (x > 0) - (x < 0)


def shift(x: int, n: int) -> Real:
    return normal(x << n if n >= 0 else x >> -n)


def signed(x: int, bits: int) -> int:
    return (x + 2 ** (bits - 1)) % 2**bits - 2 ** (bits - 1)


def extreme(wants_least: bool) -> Callable:
    def choose(x: Real, y: Real) -> Real:
        if either_float(x, y) and not less(x, y) and not less(y, x):
            raise Unspecified
        return x if less(x, y) == wants_least else y

    return choose


def rounding(function: Callable) -> Callable:
    def to_whole(x: Real) -> Real:
        if not isinstance(x, float):
            return function(x)
        if not math.isfinite(x) or function(Fraction(x)) == 0:
            raise Unspecified
        return float(function(Fraction(x)))

    return to_whole


INTEGER_UNARY = {
    "neg": operator.neg,
    "abs": abs,
    "bitnot": operator.invert,
    "sq": lambda x: multiply(x, x),
    "2/": lambda x: x >> 1,
    "sgn": sign,
    "1 +": lambda x: x + 1,
    "1 -": lambda x: x - 1,
    ">fixnum": lambda x: signed(x, 60),
    "32 bits": lambda x: x % 2**32,
    "64 bits": lambda x: x % 2**64,
    "16 >signed": lambda x: signed(x, 16),
    "abs 1 + log2": lambda x: (abs(x) + 1).bit_length() - 1,
    "3 ^": lambda x: normal(x**3) if x else 0,
}

INTEGER_BINARY = {
    "+": add,
    "-": subtract,
    "*": multiply,
    "/i": quotient,
    "mod": modulo,
    "abs rem": lambda x, y: remainder(x, abs(y)),
    "/mod -": lambda x, y: quotient(x, y) - modulo(x, y),
    "bitand": operator.and_,
    "bitor": operator.or_,
    "bitxor": operator.xor,
    "min": min,
    "max": max,
    "[-]": lambda x, y: max(x - y, 0),
    "gcd nip": math.gcd,
    "70 mod shift": lambda x, y: shift(x, modulo(y, 70)),
    "63 bitand shift": lambda x, y: shift(x, y & 63),
    "127 bitand neg shift": lambda x, y: shift(x, -(y & 127)),
    "w+": lambda x, y: (x + y) % 2**32,
    "w*": lambda x, y: x * y % 2**32,
    "W*": lambda x, y: x * y % 2**64,
    "* 0xffffffff bitand": lambda x, y: x * y % 2**32,
    "* 1000000007 mod": lambda x, y: modulo(x * y, 1000000007),
}

REAL_UNARY = {
    "neg": operator.neg,
    "abs": abs,
    "sq": lambda x: multiply(x, x),
    ">float": to_float,
    "abs sqrt": lambda x: math.sqrt(to_float(abs(x))),
    "0.5 *": lambda x: multiply(x, 0.5),
    "floor": rounding(math.floor),
    "ceiling": rounding(math.ceil),
    "truncate": rounding(math.trunc),
    "round": rounding(lambda x: sign(x) * math.floor(abs(x) + Fraction(1, 2))),
}

REAL_BINARY = {
    "+": add,
    "-": subtract,
    "*": multiply,
    "/": divide,
    "/f": float_divide,
    "mod": modulo,
    "min": extreme(wants_least=True),
    "max": extreme(wants_least=False),
}

COMPARISONS = {
    "<": less,
    "<=": contagious(operator.le),
    ">": contagious(operator.gt),
    ">=": contagious(operator.ge),
    "number=": contagious(operator.eq),
}

INTEGER_TESTS = {
    "even?": lambda x: x % 2 == 0,
    "odd?": lambda x: x % 2 == 1,
    "3 bit?": lambda x: x & 8 != 0,
    "0 =": lambda x: x == 0,
    "-5 5 between?": lambda x: -5 <= x <= 5,
}

REAL_TESTS = {
    "zero?": lambda x: x == 0,
    "0 <": lambda x: x < 0,
    "fixnum?": is_fixnum,
    "integer?": lambda x: isinstance(x, int),
    "float?": lambda x: isinstance(x, float),
    "rational?": lambda x: not isinstance(x, float),
}


def literal_text(x: Real) -> str:
    if isinstance(x, float) and not math.isfinite(x):
        return "0/0." if math.isnan(x) else "1/0." if x > 0 else "-1/0."
    return str(x)


def result_text(x: Real) -> str:
    """As the prelude's show prints it."""
    if isinstance(x, float):
        return "nan" if math.isnan(x) else f"float {struct.unpack('Q', struct.pack('d', x))[0]}"
    if isinstance(x, Fraction):
        return f"ratio {x.numerator} {x.denominator}"
    return f"{'fixnum' if is_fixnum(x) else 'bignum'} {x}"
