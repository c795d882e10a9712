"""An issued token beside the ERC-20s of solady and OpenZeppelin, each at its cheapest setting of solc."""

import sys
from collections.abc import Iterator
from pathlib import Path

from eth_abi.abi import encode

from benchmarks.evm.compilers import OURS, SOLC_SETTINGS, solc_contracts
from benchmarks.evm.libraries import SOLADY, sources_of
from benchmarks.evm.meter import MeteredMachine
from benchmarks.tables import header, row
from proofforge.compiler.build import pipeline
from proofforge.harnesses.evm.accounts import hashed_address
from proofforge.harnesses.evm.chain import bytecode
from proofforge.harnesses.evm.codec import selector
from proofforge.harnesses.evm.machine import Transaction

TOKENS = Path(__file__).parent / "tokens"
PEERS = (SOLADY, "OpenZeppelin")
HOLDING = "ours, holding an asset too"
ALICE, BOB, TOKEN, OTHER = map(hashed_address, ("alice", "bob", "token", "other token"))
TRANSFER, TRANSFER_FROM = "transfer(address,uint256)", "transferFrom(address,address,uint256)"
CALLS = {
    "`transfer` to a new holder": (ALICE, TRANSFER, (BOB, 100), 1),
    "`transfer` to a holder": (ALICE, TRANSFER, (BOB, 100), 1),
    "`approve`": (ALICE, "approve(address,uint256)", (BOB, 300), 1),
    "`transferFrom`": (BOB, TRANSFER_FROM, (ALICE, BOB, 100), 1),
    "`balanceOf`": (BOB, "balanceOf(address)", (BOB,), 300),
}
"""Each with its caller, its arguments and its answer."""


def ours(name: str) -> bytes:
    return bytecode(pipeline.build(pipeline.load_contract(TOKENS / f"{name}.py"), "evm").artifact)


def gas_of(code: bytes, entrant: str) -> list[int]:
    """A token that takes only a supply ignores the address after it."""
    machine = MeteredMachine()
    for address, initcode in ((OTHER, ours("plain")), (TOKEN, code)):
        arguments = encode(["uint256", "address"], [1000, OTHER])
        machine.transact(Transaction(ALICE, address, initcode + arguments, creates=True))
    for title, (caller, signature, args, answer) in CALLS.items():
        types = signature.partition("(")[2].rstrip(")").split(",")
        receipt = machine.transact(Transaction(caller, TOKEN, selector(signature) + encode(types, args)))
        if receipt.reverted or receipt.output != answer.to_bytes(32):
            sys.exit(f"{entrant} answers {title} with 0x{receipt.output.hex()}")
    return [reading.gas for reading in machine.readings[-len(CALLS) :]]


def token_table() -> Iterator[str]:
    builds = {OURS: [ours("plain")], HOLDING: [ours("holding")]}
    for peer in PEERS:
        sources = sources_of(peer, TOKENS.name)
        builds[peer] = [solc_contracts(sources, peer, *setting)["Token"] for setting in SOLC_SETTINGS]
    runs = [[gas_of(code, entrant) for code in codes] for entrant, codes in builds.items()]
    yield header("ERC-20", *builds)
    for at, title in enumerate(CALLS):
        yield row(title, *(min(gas[at] for gas in settings) for settings in runs))


if __name__ == "__main__":
    print(*token_table(), sep="\n")
