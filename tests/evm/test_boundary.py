"""The boundary accepts exactly the canonical encodings of values that fit their types, with any suffix."""

import itertools
import random

import eth_abi
import pytest
from eth_abi.exceptions import DecodingError

from proofforge.harnesses.evm import boundary
from proofforge.harnesses.evm.chain import EvmChain, bytecode
from proofforge.harnesses.evm.codec import abi_type, decode_values, encode_values, selector
from proofforge.harnesses.evm.machine import Transaction
from proofforge.harnesses.evm.revm import RevmMachine
from proofforge.harnesses.protocol import MAIN, Call
from proofforge.harnesses.wire.errors import Undecodable
from tests.evm.kit import BAD_INPUT, build, deployed, mutate, send_raw

ECHO = """
class Kind(Enum):
    A = auto()
    B = auto()
    C = auto()

class Tag(Struct):
    kind: Kind
    label: String[Literal[40]]

class Record(Struct):
    flags: Array[bool, Literal[3]]
    tags: Array[Tag, Literal[3]]
    owner: Address
    blob: Bytes[Literal[33]]
    size: u16

class Echo(Contract):
    @view
    def echo(self, record: Record) -> Record:
        return record.copy()

    @view
    def text(self, text: String[Literal[40]]) -> bool:
        return True

    @entry(payable=True)
    def pay(self, note: u8) -> u128:
        return attached_value()
"""
RECORD = ((True, False, True), ((0, ""), (2, "é€😀" * 4), (1, "x" * 32)), "bob", b"\xff" * 33, 65_535)


@pytest.mark.parametrize("options", [{}, {"optimize": False}, {"assembler": "solc"}], ids=str)
def test_the_gates_probes_are_all_refused(options):
    results = dict(boundary.probe(build(boundary.CONTRACT, **options).artifact))
    assert len(results) > 25
    assert [what for what, refused in results.items() if not refused] == []


def test_the_reader_agrees_with_eth_abi_on_mutated_calldata():
    chain, rng = deployed(ECHO, machine=RevmMachine), random.Random(1)
    codec = chain.codecs[chain.book.address(MAIN)]
    types = [codec.interface.method("echo").result]
    head, valid = codec.calldata("echo", [RECORD])[:4], encode_values(types, [RECORD], chain.book)
    names, accepted = [abi_type(types[0])], 0
    for _ in range(2500):
        data = mutate(rng, valid)
        receipt = send_raw(chain, head + data)
        try:
            canonical = eth_abi.encode(names, eth_abi.decode(names, data))
            decode_values(types, canonical, chain.book)
        except (Undecodable, DecodingError, UnicodeDecodeError, OverflowError):
            canonical = None
        if canonical is None or not data.startswith(canonical):
            assert (receipt.reverted, receipt.output) == (True, BAD_INPUT), data.hex()
        else:
            accepted += 1
            assert (receipt.reverted, receipt.output) == (False, canonical), data.hex()
    assert 100 < accepted < 2000


def test_utf8_is_judged_as_python_judges_it():
    chain = deployed(ECHO, machine=RevmMachine)
    leads = (
        0x41,
        0x80,
        0xBF,
        0xC0,
        0xC1,
        0xC2,
        0xDF,
        0xE0,
        0xE1,
        0xEC,
        0xED,
        0xEE,
        0xEF,
        0xF0,
        0xF1,
        0xF4,
        0xF5,
        0xFF,
    )
    seconds = (0x00, 0x7F, 0x80, 0x8F, 0x90, 0x9F, 0xA0, 0xBF, 0xC0, 0xFF)
    others = (0x7F, 0x80, 0xBF, 0xC0)
    sequences = {
        bytes(parts[:size])
        for parts in itertools.product(leads, seconds, others, others)
        for size in (1, 2, 3, 4)
    }
    for number, sequence in enumerate(sorted(sequences)):
        text = b"a" * (0, 30, 31, 33)[number % 4] + sequence
        padded = text.ljust(-(-len(text) // 32) * 32, b"\0")
        receipt = send_raw(
            chain, selector("text(string)") + (32).to_bytes(32) + len(text).to_bytes(32) + padded
        )
        valid = text.decode(errors="ignore").encode() == text
        assert receipt.output == ((1).to_bytes(32) if valid else BAD_INPUT), sequence.hex()


def test_a_payable_entry_checks_its_size_and_that_the_value_fits():
    chain = deployed(ECHO)
    data = selector("pay(uint8)") + bytes(32)
    assert chain.call(Call("pay", (0,), value=2**128 - 1)).returns == 2**128 - 1
    for bad, value in ((data, 2**128), (data[:-1], 1)):
        assert send_raw(chain, bad, value).output == BAD_INPUT


@pytest.mark.parametrize("options", [{}, {"optimize": False}, {"assembler": "solc"}], ids=str)
@pytest.mark.parametrize("suffix", [b"\0", b"\xff" * 20, b"app\x03\x00" + b"\x80\x21" * 8, b"\xff" * 320])
def test_a_suffix_is_ignored(suffix, options):
    chain = deployed(ECHO, machine=RevmMachine, **options)
    codec = chain.codecs[chain.book.address(MAIN)]
    for method, args, value, result in (
        ("echo", [RECORD], 0, RECORD),
        ("text", ["é"], 0, True),
        ("pay", [1], 7, 7),
    ):
        receipt = send_raw(chain, codec.calldata(method, args) + suffix, value)
        assert (receipt.reverted, codec.result(method, receipt.output)) == (False, result)


def test_a_suffix_after_the_arguments_of_a_deployment_is_ignored():
    artifact, chain = build(boundary.CONTRACT).artifact, EvmChain(RevmMachine())
    data = bytecode(artifact) + (7).to_bytes(32) + b"\xff" * 21
    chain.machine.transact(
        Transaction(chain.book.address("alice"), chain.book.address(MAIN), data, creates=True)
    )
    assert send_raw(chain, selector("count()")).output == (7).to_bytes(32)


def test_a_selector_that_ends_in_zero_must_come_whole():
    name = next(f"m{n}" for n in itertools.count() if selector(f"m{n}()")[3] == 0)
    chain = deployed(f"class Short(Contract):\n    @view\n    def {name}(self) -> u8:\n        return 1\n")
    outputs = [send_raw(chain, selector(f"{name}()")[:size]).output for size in (3, 4)]
    assert outputs == [BAD_INPUT, (1).to_bytes(32)]


@pytest.mark.parametrize("count", [1, 2, 3, 4, 9, 17, 18, 19, 20, 70])
def test_a_dispatcher_of_any_size_finds_each_method_and_no_other(count):
    methods = "".join(f"    @view\n    def m{n}(self) -> u64:\n        return {n}\n" for n in range(count))
    chain, rng = deployed("class Many(Contract):\n" + methods, machine=RevmMachine), random.Random(count)
    assert [chain.call(Call(f"m{n}")).returns for n in range(count)] == list(range(count))
    assert {send_raw(chain, rng.randbytes(4)).output for _ in range(200)} == {BAD_INPUT}
    assert {chain.call(Call(f"m{n}", value=1)).failure for n in range(count)} == {"NotPayable"}
