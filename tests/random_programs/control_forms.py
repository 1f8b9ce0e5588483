"""Expressions that branch, bind, loop, call and throw."""

import stack_code
from arithmetic import Thrown
from builder import BOOLEAN, FUNCTION, INTEGER, NUMBERS, REAL, SEQUENCE, TUPLE, form
from data_forms import binary
from expressions import Kind, Node


@form(6, *NUMBERS)
@form(1, BOOLEAN, SEQUENCE, TUPLE, FUNCTION)
def branch(b, kind):
    if b.rng.random() < 0.2:
        return b.strict(kind, "?", lambda p, x, y: x if p else y, BOOLEAN, kind, kind)
    template = "$0 [ $1 ] [ $2 ] if"
    return b.node(kind, template, lambda _, p, x, y: x() if p() else y(), BOOLEAN, kind, kind)


@form(1, *NUMBERS)
def cond(b, kind):
    def meaning(_, p, x, q, y, z):
        return x() if p() else y() if q() else z()

    template = "{ { [ $0 ] [ $1 ] } { [ $2 ] [ $3 ] } [ $4 ] } cond"
    return b.node(kind, template, meaning, BOOLEAN, kind, BOOLEAN, kind, kind)


@form(1, *NUMBERS)
def case(b, kind):
    keys = b.rng.sample(range(-2, 7), b.rng.randint(1, 5))

    def meaning(_, key, default, *arms):
        return dict(zip(keys, arms, strict=True)).get(key(), default)()

    arms = " ".join(f"{{ {key} [ ${i + 2} ] }}" for i, key in enumerate(keys))
    template = f"$0 {{ {arms} [ drop $1 ] }} case"
    return b.node(kind, template, meaning, INTEGER, *[kind] * (len(keys) + 1))


@form(9, *NUMBERS)
def binding(b, kind):
    bound = b.local(b.rng.choice([*Kind, *NUMBERS, *NUMBERS]), mutable=b.rng.random() < 0.5)
    name = bound.name + "!" * bound.mutable
    template = b.rng.choice([f"[let $0 :> {name} $1 ]", f"$0 [| {name} | $1 ] call"])
    return b.node(kind, template, lambda _, x, body: body(x()), bound.kind, (kind, bound))


@form(7, *NUMBERS)
def assignment(b, kind):
    mutables = [local for local in b.locals if local.mutable]
    if not mutables:
        return binding(b, kind)
    target = b.rng.choice(mutables)

    def meaning(env, value, result):
        env.cells[target.name][0] = value()
        return result()

    return b.node(kind, f"$0 {target.name}! $1", meaning, target.kind, kind)


@form(6, *NUMBERS)
def loop(b, kind):
    x, y, i = b.local(kind), b.local(kind), b.local(INTEGER)
    n = b.rng.choice([0, 1, 2, 3, 5, 9, 70])
    word, combine = b.operator(kind)
    body = f"[| {x.name} {y.name} {i.name} | $2 $3 ]"
    looping = b.rng.choice(
        [
            f"{n} {body} each-integer",
            f"{n} <iota> {body} each",
            f"0 {n} [ {body} keep 1 + ] times drop",
            f"0 [ dup {n} < ] [ {body} keep 1 + ] while drop",
        ]
    )

    def meaning(_, first, second, next_first, next_second):
        state = first(), second()
        for index in range(n):
            state = next_first(*state, index), next_second(*state, index)
        return combine(*state)

    step = (kind, x, y, i)
    return b.node(kind, f"$0 $1 {looping} {word}", meaning, kind, kind, step, step)


@form(2, INTEGER)
def counting_across_a_boundary(b, kind):
    i, n = b.local(INTEGER), b.rng.randint(0, 5)

    def meaning(_, start, term):
        first = start()
        return sum(term(k) for k in range(first, first + n))

    looping = b.rng.choice(["{} each-integer-from", "[a..b) {} each"])
    looping = looping.format(f"[| {i.name} | $1 + ]")
    return b.node(kind, f"0 $0 dup {n} + {looping}", meaning, INTEGER, (INTEGER, i))


@form(7, *NUMBERS)
def shuffling(b, kind):
    count = b.rng.randint(2, 5)
    text, run = stack_code.reduce_to_one(b.rng, count, lambda: b.operator(kind))
    return b.strict(kind, text, run, *[kind] * count)


@form(8, *NUMBERS)
def word_call(b, kind):
    callees = [callee for callee in b.callees if callee.output in (kind, INTEGER)]
    if not callees:
        return binary(b, kind)
    callee = b.rng.choice(callees)
    template = " ".join(f"${i}" for i in range(len(callee.inputs))) + " " + callee.name

    def meaning(env, *inputs):
        return callee.call(env.machine, *[x() for x in inputs])

    return b.node(kind, template, meaning, *callee.inputs)


@form(1, *NUMBERS)
def throwing(b, kind):
    def meaning(_, value, test):
        x = value()
        if test():
            raise Thrown("raised", x)
        return x

    return b.node(kind, "$0 $1 [ raised ] when", meaning, kind, BOOLEAN)


@form(4, *NUMBERS)
def recovering(b, kind):
    x, y, caught = b.local(kind), b.local(kind), b.local(REAL)

    def meaning(_, start, attempt, recovery):
        value = start()
        try:
            return attempt(value)
        except Thrown as error:
            return recovery(value, error.value)

    recovery = f"[ dup raised? [ value>> ] [ drop 0 ] if [| {y.name} {caught.name} | $2 ] call ]"
    template = f"$0 [| {x.name} | $1 ] {recovery} recover"
    return b.node(kind, template, meaning, kind, (kind, x), (kind, y, caught))


@form(1, *NUMBERS)
def cleaning_up(b, kind):
    def meaning(_, attempt, always):
        try:
            result = attempt()
        except Thrown:
            always()
            raise
        always()
        return result

    return b.node(kind, "[ $0 ] [ $1 drop ] finally", meaning, kind, REAL)


@form(1, *NUMBERS)
def escaping(b, kind):
    k = b.local(kind).name
    template = f"[| {k} | $0 [ $1 {k} continue-with ] when $2 ] callcc1"
    return b.node(kind, template, lambda _, p, x, y: x() if p() else y(), BOOLEAN, kind, kind)


@form(2, REAL)
def dynamic_variable(b, kind):
    def bind(env, value, body):
        env.machine.dynamic.append(value())
        try:
            return body()
        finally:
            env.machine.dynamic.pop()

    if b.rng.random() < 0.5:
        return Node(kind, "dynamic get", lambda env: env.machine.dynamic[-1])
    return b.node(kind, "$0 dynamic [ $1 ] with-variable", bind, REAL, REAL)
