"""The on-chain JSON reader accepts exactly what Python's `json` and the documented forms accept."""

import json
import random
import re

import pytest

from proofforge.harnesses.protocol import Call
from tests.wasm.kit import BOTH, build, deploy

ECHO = """
class Mode(Enum):
    ON = 0
    ONLY = 1
    ÉTÉ = 2

class Inner(Struct):
    größe: u16
    flags: Array[bool, Literal[2]]

class Everything(Struct):
    small: u8
    smaller: u32
    word: u64
    wide: u128
    mode: Mode
    text: String[Literal[9]]
    data: Bytes[Literal[3]]
    inner: Inner

class Echo(Contract):
    @entry
    def echo(self, value: Everything) -> Everything:
        return value.copy()
"""
MODES = ["ON", "ONLY", "ÉTÉ"]
SHORT_ESCAPES = dict(zip('"\\/\b\f\n\r\t', '"\\/bfnrt', strict=True))
CHARACTERS = 'a/"\\\0\b\f\n\r\t\x1f\x7f\x80é\u07ff\u0800\ud7ff\ue000\uffff\U00010000\U0010ffff'
JUNK = [
    *(
        bytes([byte])
        for byte in b'{}[],:"\\ \t\n\r\f\v\x000019-+.eExutn/\x7f\x80\xbf\xc0\xc2\xe0\xed\xf0\xf4\xf8\xff'
    ),
    *(
        b"\\ud800",
        b"\\udc00",
        b"\\u0030",
        b"null",
        b"true",
        b"\xed\xa0\x80",
        b"\xe0\x80\x80",
        b"\xef\xbb\xbf",
    ),
]


class Malformed(Exception):
    pass


def need(condition):
    if not condition:
        raise Malformed


def without_repeats(pairs):
    need(len(dict(pairs)) == len(pairs))
    return dict(pairs)


class Number(str):
    """The digits of a JSON number, as they were written."""


def integer(value, bits):
    need(type(value) is (Number if bits <= 32 else str) and re.fullmatch("0|[1-9][0-9]*", value))
    need(int(value) < 1 << bits)
    return int(value)


def members(value, *names):
    need(type(value) is dict and value.keys() == set(names))
    return [value[name] for name in names]


def expected_of(message, wrapped):
    """The value in a message, by Python's parser and the rules in docs/targets/near.md."""
    try:
        document = json.loads(message.decode(), object_pairs_hook=without_repeats, parse_int=Number)
        [arguments] = members(document, "echo") if wrapped else [document]
        [value] = members(arguments, "value")
        names = ("small", "smaller", "word", "wide", "mode", "text", "data", "inner")
        *numbers, mode, text, data, inner = members(value, *names)
        size, flags = members(inner, "größe", "flags")
        need(type(flags) is list and [type(flag) for flag in flags] == [bool, bool])
        need(type(text) is str and len(text.encode()) <= 9)
        need(type(data) is str and re.fullmatch("0x([0-9a-fA-F]{2}){0,3}", data))
        numbers = [integer(number, bits) for number, bits in zip(numbers, (8, 32, 64, 128), strict=True)]
        return (*numbers, MODES.index(mode), text, bytes.fromhex(data[2:]), (integer(size, 16), tuple(flags)))
    except (Malformed, ValueError):
        return None


def random_arguments(rng):
    def edge(bits):
        return rng.choice([0, 1, 10, (1 << bits) - 1, (1 << bits) - 1, rng.getrandbits(bits)]) + (
            rng.random() < 0.05
        )

    return {
        "value": {
            "small": edge(8),
            "smaller": edge(32),
            "word": str(edge(64)),
            "wide": str(edge(128)),
            "mode": rng.choice(MODES),
            "text": "".join(rng.choices(CHARACTERS, k=rng.randrange(5))),
            "data": "0x" + rng.choice([str.upper, str.lower])(rng.randbytes(rng.randrange(4)).hex()),
            "inner": {"größe": edge(16), "flags": [rng.random() < 0.5 for _ in range(2)]},
        }
    }


def spell(rng, value):
    """JSON in any member order, with any white space and any escapes."""

    def space():
        return "".join(rng.choices(" \t\n\r", k=rng.choice([0, 0, 0, 1, 3])))

    def character(char):
        if char >= " " and char not in '"\\' and rng.random() < 0.8:
            return char
        if char in SHORT_ESCAPES and rng.random() < 0.7:
            return "\\" + SHORT_ESCAPES[char]
        units = re.findall("....", char.encode("utf-16-be").hex())
        return "".join("\\u" + rng.choice([unit, unit.upper()]) for unit in units)

    if isinstance(value, dict):
        pairs = rng.sample(list(value.items()), len(value))
        text = "{" + ",".join(f"{spell(rng, key)}:{spell(rng, item)}" for key, item in pairs) + "}"
    elif isinstance(value, list):
        text = "[" + ",".join(spell(rng, item) for item in value) + "]"
    else:
        text = '"' + "".join(map(character, value)) + '"' if isinstance(value, str) else json.dumps(value)
    return space() + text + space()


def damage(rng, message):
    at = rng.randrange(len(message))
    kind = rng.randrange(10)
    if kind == 0:
        return message[:at]
    return message[:at] + (rng.choice(JUNK) if kind > 2 else b"") + message[at + (kind < 6) :]


@BOTH
def test_random_and_damaged_messages_get_pythons_verdict(target):
    chain, rng = deploy(build(ECHO, target).artifact), random.Random(20)
    accepted = 0
    for round_ in range(2_000):
        arguments = random_arguments(rng)
        message = spell(rng, {"echo": arguments} if target == "cosmwasm" else arguments).encode()
        message = damage(rng, message) if round_ % 4 else message
        expected = expected_of(message, wrapped=target == "cosmwasm")
        outcome = chain.send_raw(Call("echo"), message)
        assert (outcome.returns, outcome.failure, outcome.fault) == (
            expected,
            None if expected else "BadInput",
            None,
        ), message
        accepted += expected is not None
    assert 300 < accepted < 1_300


@BOTH
def test_every_member_of_a_wide_object_is_required_once(target):
    """Which members have been seen is kept in several words."""
    names = [f"p{at}" for at in range(70)]
    source = f"""
    class Wide(Contract):
        @entry
        def add(self, {", ".join(f"{name}: u8" for name in names)}) -> u64:
            return u64(p0) + u64(p31) + u64(p69)
    """
    chain = deploy(build(source, target).artifact)

    def send(keys):
        arguments = "{" + ",".join(f'"{key}":{key[1:]}' for key in keys) + "}"
        outcome = chain.send_raw(
            Call("add"), (arguments if target == "near" else f'{{"add":{arguments}}}').encode()
        )
        return outcome.failure or outcome.returns

    assert send(reversed(names)) == 100
    for missing in ("p0", "p30", "p31", "p62", "p69"):
        assert send("p1" if name == missing else name for name in names) == "BadInput"


ACCOUNTS = """
class Accounts(Contract):
    @view
    def is_set(self, who: Address) -> bool:
        return who != Address()

    @view
    def nothing(self) -> None:
        pass
"""


def test_near_takes_exactly_the_valid_account_ids():
    chain, rng = deploy(build(ACCOUNTS, "near").artifact), random.Random(21)
    rule = re.compile(r"(([a-z0-9]+[-_])*[a-z0-9]+\.)*([a-z0-9]+[-_])*[a-z0-9]+")
    names = ["".join(rng.choices("az09az09az09-_.A/:`{,^ ", k=rng.randrange(1, 6))) for _ in range(1_000)]
    for name in [*names, "a" * 64, "a" * 65, "é" * 2]:
        outcome = chain.send_raw(Call("is_set"), spell(rng, {"who": name}).encode())
        valid = 2 <= len(name) <= 64 and rule.fullmatch(name)
        assert (outcome.returns, outcome.failure) == ((True, None) if valid else (None, "BadInput")), name


@pytest.mark.parametrize(
    ("message", "failure"),
    [
        (b"", None),
        (b"{}", None),
        (b" {\n} ", None),
        *((bad, "BadInput") for bad in (b" ", b"{", b"[]", b"{}x", b"{}{}", b'{"a":1}', b"null")),
    ],
)
def test_a_near_method_without_parameters_takes_nothing_or_an_empty_object(message, failure):
    outcome = deploy(build(ACCOUNTS, "near").artifact).send_raw(Call("nothing"), message)
    assert (outcome.failure, outcome.fault) == (failure, None)
