"""The CPython judge against values worked out by hand, and the reference against the same."""

import pytest
from eth_keys.datatypes import PrivateKey

from proofforge.harnesses.protocol import DEPLOYER, MAIN, Call, Clock
from proofforge.testkit.fuzz.cpython import run_in_cpython
from proofforge.testkit.fuzz.cpython_numbers import Failed
from proofforge.testkit.fuzz.cpython_signatures import recover_signer
from proofforge.testkit.fuzz.edges import signatures
from proofforge.testkit.fuzz.programs.contracts import with_imports
from proofforge.testkit.fuzz.programs.statements import suite
from proofforge.testkit.fuzz.trial import Case, compile_source
from proofforge.testkit.scenario.script import Deployment

TWO = "List[i8, Literal[2]]"
STATE = f"small: u8\nwide: i16\nlists: Map[tuple[u8, bool], {TWO}]\nmaybe: u16 | None\n"

# The parameter's type, the result's, the body, the argument, and the result or the failure.
CASES = [
    ("i8", "i8", "return x // -1", -128, "Overflow"),
    ("i8", "i8", "return x % -3", 7, -2),
    ("i8", "i8", "return abs(x)", -128, "Overflow"),
    ("i8", "i8", "return wrapping_sub(x, 1)", -128, 127),
    ("i8", "i8", "return math.isqrt(x)", -1, "Overflow"),
    ("i8", "i8", "q, r = divmod(x, 2)\nreturn q * 10 + r", -7, -39),
    ("i8", "i8", "return x ** (2**100)", -1, 1),
    ("i8", "i8", "return x ** (2**100 + 1)", -1, -1),
    ("u256", "i8", "return i8(-1) ** x", 2**100, 1),
    ("u64", "u64", "for at in (2, 0, 3):\n    x += max(at, 1)\nreturn x", 10, 16),
    ("u8", "u8", "return x + x", 200, "Overflow"),
    ("u8", "i16", "self.wide = x\nreturn self.wide + x", 200, 400),
    ("u8", "u16", "y: u16 = 0\ny = x\nreturn y + y", 200, 400),
    (TWO, "i8", "return sum(x)", (100, 100), "Overflow"),
    (TWO, "i8", "return min(x)", (), "OutOfBounds"),
    (TWO, TWO, "y = x.copy()\ny.append(1)\nreturn y", (1, 2), "OutOfBounds"),
    (TWO, TWO, "y = x.copy()\ny.append(y.pop() - 1)\nreturn y", (1, -2), (1, -3)),
    ("u8", "bool", "self.lists[x, True].clear()\nreturn (x, True) in self.lists", 1, True),
    ("u8", "bool", "return len(self.lists[x, True]) > 0 or (x, True) in self.lists", 1, False),
    ("u8", "u16 | None", "return self.maybe", 0, ()),
    ("u8", "u16 | None", "self.maybe = x\nreturn self.maybe", 0, (0,)),
    ("i8", "Bytes[Literal[3]]", 'return b"a" + x.to_bytes(2, "little", signed=True)', -2, b"a\xfe\xff"),
    ("i8", "Bytes[Literal[1]]", 'return x.to_bytes(1, "big")', -2, "Overflow"),
    ("Bytes[Literal[2]]", "i8", 'return int.from_bytes(x, "big")', b"\x80", "Overflow"),
    ("Bytes[Literal[40]]", "Hash", "return Hash(x)", bytes(31), "OutOfBounds"),
]


@pytest.mark.parametrize(("param", "result", "body", "argument", "expected"), CASES)
def test_both_give_what_python_means(param, result, body, argument, expected):
    method = "@entry\n" + suite(f"def f(self, x: {param}) -> {result}", body)
    source = with_imports(suite("class Fuzzed(Contract)", STATE + method))
    steps = (Deployment(MAIN, (), DEPLOYER, Clock()), Call("f", (argument,)))
    for trace in (run_in_cpython(source, steps), Case({MAIN: compile_source(source)}, steps).reference):
        assert (trace[1].failure or trace[1].returns) == expected


def test_it_recovers_the_key_that_a_library_signed_with():
    key = PrivateKey(bytes(range(1, 33)))
    for message in (b"", b"one", b"two" * 30):
        signature = key.sign_msg(message).to_bytes()
        assert recover_signer(message, signature) == bytes(12) + key.public_key.to_canonical_address()


def test_the_drawn_signatures_are_good_and_bad():
    def is_good(signature):
        try:
            return any(recover_signer(b"any", signature))
        except Failed:
            return False

    assert list(map(is_good, signatures())) == [True] * 20 + [False] * 10
