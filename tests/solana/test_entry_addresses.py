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
