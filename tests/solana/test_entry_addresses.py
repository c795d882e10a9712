"""The program derives an entry's address by itself, and must find what the runtime's search would."""

import hashlib

import pytest
from solders.pubkey import Pubkey

from proofforge.harnesses.protocol import MAIN, Call
from tests.solana.contracts import started


@pytest.mark.parametrize("capacity", [1, 40, 468, 469])
def test_an_entry_lies_at_its_canonical_address(capacity):
    chain = started(f"""
    class Notes(Contract):
        notes: Map[Bytes[Literal[{capacity}]], u64]

        @entry
        def put(self, key: Bytes[Literal[{capacity}]]) -> None:
            self.notes[key] = 5
    """)
    program, bumps = chain.program(MAIN).id, set()
    for key in (bytes([number]) for number in range(24)):
        assert chain.call(Call("put", (key,))).failure is None
        header = (
            hashlib.sha256(b"account:notes_entry").digest()[:8] + b"\1\0\0\0" + key.ljust(capacity, b"\0")
        )
        joined = header if len(header) <= 480 else hashlib.sha256(header).digest()
        seeds = [joined[at : at + 32] for at in range(0, len(joined), 32)]
        address, bump = Pubkey.find_program_address(seeds, program)
        assert chain.cluster.account(address).data.startswith(header + b"\5")
        bumps.add(bump)
    assert len(bumps) > 2


@pytest.mark.parametrize(("bits", "other"), [(8, 2), (64, 2), (128, 2), (256, 1 + (1 << 64))])
def test_a_search_passes_over_entries_whose_headers_end_alike(bits, other):
    chain = started(f"""
    class Twins(Contract):
        left: Map[u{bits}, u64]
        right: Map[u{bits}, u64]

        @entry
        def add(self, keys: List[u{bits}, Literal[2]]) -> u64:
            digits = 0
            for key in keys:
                self.left[key] += 1
                self.right[key] += 3
                digits = digits * 100 + self.left[key] * 10 + self.right[key]
            return digits
    """)
    assert chain.call(Call("add", ((1, other),))).returns == 1313
    assert chain.call(Call("add", ((other, 1),))).returns == 2626
