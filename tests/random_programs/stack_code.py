"""Random code without locals: shuffles, operators and the combinators that move values."""

import random
from collections.abc import Callable

# The code, and a function that does the same to a list.
Code = tuple[str, Callable[[list], None]]

DEEPEST_STACK = 18

SHUFFLES = {
    "drop": "a-",
    "dup": "a-aa",
    "2dup": "ab-abab",
    "3dup": "abc-abcabc",
    "4dup": "abcd-abcdabcd",
    "dupd": "ab-aab",
    "nip": "ab-b",
    "over": "ab-aba",
    "2over": "abc-abcab",
    "overd": "abc-abac",
    "pick": "abc-abca",
    "reach": "abcd-abcda",
    "tuck": "ab-bab",
    "swap": "ab-ba",
    "swapd": "abc-bac",
    "rot": "abc-bca",
    "-rot": "abc-cab",
    "rotd": "abcd-bcad",
    "-rotd": "abcd-cabd",
    "roll": "abcd-bcda",
    "-roll": "abcd-dabc",
    "spin": "abc-cba",
    "opaque": "a-a",
}


def sequence(steps: list[Code]) -> Code:
    def run(stack: list) -> None:
        for _, step in steps:
            step(stack)

    return " ".join(text for text, _ in steps), run


def shuffle(word: str) -> Code:
    inputs, outputs = SHUFFLES[word].split("-")

    def run(stack: list) -> None:
        values = dict(zip(inputs, stack[-len(inputs) :], strict=True))
        stack[-len(inputs) :] = [values[name] for name in outputs]

    return word, run


def operation(word: str, function: Callable) -> Code:
    def run(stack: list) -> None:
        stack[-2:] = [function(*stack[-2:])]

    return word, run


def retaining(word: str, count: int, hides: bool, body: Code) -> Code:
    def run(stack: list) -> None:
        retained = stack[-count:]
        if hides:
            del stack[-count:]
        body[1](stack)
        stack.extend(retained)

    return f"[ {body[0]} ] {word}", run


def branching(true: Code, false: Code) -> Code:
    text = f"dup 0 > [ {true[0]} ] [ {false[0]} ] if"
    return text, lambda stack: (true if stack[-1] > 0 else false)[1](stack)


def repeating(count: int, body: Code) -> Code:
    return f"{count} [ {body[0]} ] times", sequence([body] * count)[1]


def code(rng: random.Random, depth: int, goal: int, operator: Callable, nesting: int) -> Code:
    """Takes a stack from one depth to another; both are at least one."""

    def nested(start: int, end: int) -> Code:
        return code(rng, start, end, operator, nesting - 1)

    steps = []
    for _ in range(rng.randint(1, 3 + 3 * nesting)):
        draw = rng.random() if nesting else rng.uniform(0.3, 1)
        if draw < 0.08 and depth > 2:
            word, count = rng.choice([("dip", 1), ("2dip", 2)])
            steps.append(retaining(word, count, True, nested(depth - count, depth - count)))
        elif draw < 0.16 and depth > 1:
            word, count = rng.choice([("keep", 1), ("2keep", 2)])
            steps.append(retaining(word, count, False, nested(depth, depth)))
            depth += count
        elif draw < 0.24:
            steps.append(branching(nested(depth, depth), nested(depth, depth)))
        elif draw < 0.3:
            steps.append(repeating(rng.randint(0, 4), nested(depth, depth)))
        elif draw < 0.5 and depth > 1:
            steps.append(operation(*operator()))
            depth -= 1
        else:
            word = rng.choice(list(SHUFFLES))
            inputs, outputs = map(len, SHUFFLES[word].split("-"))
            if inputs <= depth and 1 <= depth + outputs - inputs <= DEEPEST_STACK:
                steps.append(shuffle(word))
                depth += outputs - inputs
    steps += [operation(*operator()) for _ in range(depth - goal)]
    steps += [shuffle("dup")] * (goal - depth)
    return sequence(steps)


def reduce_to_one(rng: random.Random, count: int, operator: Callable) -> tuple[str, Callable]:
    text, run = code(rng, count, 1, operator, rng.randint(0, 2))

    def function(*inputs):
        stack = list(inputs)
        run(stack)
        return stack[0]

    return text, function
