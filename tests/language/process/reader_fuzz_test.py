"""Damaged and random source must be read, or refused with an error: never a crash or a hang.

FUZZ_SEED and FUZZ_COUNT make a longer search.
"""

import os
import random
import re
import unittest
from pathlib import Path

from harness import ProcessTest

SEED = int(os.environ.get("FUZZ_SEED", "1"))
COUNT = int(os.environ.get("FUZZ_COUNT", "1000"))

TOKENS = r"""
: :: ; ( -- ) [ ] { } [| | [let :> '[ _ @ \ M\ POSTPONE: CHAR: f t B{ V{ W{ T{ H{ C{ HS{ '{ call(
execute( call-next-method USE: USING: FROM: => EXCLUDE: RENAME: QUALIFIED: <PRIVATE PRIVATE> DEFER:
SYMBOL: SYMBOLS: SINGLETON: CONSTANT: ALIAS: GENERIC: GENERIC#: HOOK: M: M:: TUPLE: ERROR: C: SLOT:
UNION: INTERSECTION: MIXIN: INSTANCE: PREDICATE: < union{ maybe{ not{ MACRO: MAIN: inline recursive
final initial: read-only " "a" "\u{ "\x4" ! a b a! q: ..a * 0 -1 1/0 1e999 0x 9999999999999999999999
é NAN: SBUF"
""".split()

# Only reads: what the damaged text would do when run is not the reader's business.
DRIVER = """USING: continuations io io.descriptors kernel math math.parser parser sequences ;
{count} [
    number>string dup print flush ".factor" append
    [ [ read-whole-file ] keep f parse-source 2drop ] [ 2drop ] recover
] each-integer "done" print
"""


def samples() -> list[str]:
    cases = sorted((Path(__file__).parent.parent / "cases").glob("*.factor"))
    lines = [line for case in cases for line in case.read_text().splitlines()]
    return [line for line in lines if line and not re.search(r"<<|\$|IN:|FORGET:|M:", line)]


def damaged(generator: random.Random, lines: list[str]) -> bytes:
    tokens = generator.choice(lines).split(" ") if generator.random() < 0.6 else []
    for _ in range(generator.randint(1, 3 if tokens else 14)):
        place = generator.randint(0, len(tokens))
        tokens[place : place + generator.randint(0, 1)] = [generator.choice(TOKENS)]
    text = bytearray(" ".join(tokens).encode())
    if generator.random() < 0.15:
        text[generator.randrange(len(text))] = generator.randrange(256)
    return bytes(text[: generator.randint(0, len(text))] if generator.random() < 0.2 else text)


class ReaderFuzzTest(ProcessTest):
    def test_reader_survives(self) -> None:
        generator, lines = random.Random(SEED), samples()
        sources = [damaged(generator, lines) for _ in range(COUNT)]
        for index, source in enumerate(sources):
            header = f"USING: arrays assocs kernel math sequences tools.test ; IN: fuzz{index}\n"
            self.write(f"{index}.factor", header.encode() + source)
        result = self.cofactor(self.write("driver.factor", DRIVER.format(count=COUNT)))
        last = (result.stdout.splitlines() or ["0"])[-1]
        culprit = sources[int(last)] if last.isdigit() else b""
        self.assertEqual((result.returncode, last), (0, "done"), f"{culprit!r} {result.stderr}")


if __name__ == "__main__":
    unittest.main()
