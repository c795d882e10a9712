"""Gas and size on CosmWasm: an `Issued` token beside cw20-base. Prints Markdown."""

import argparse
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.tables import header, row
from proofforge.compiler.build import pipeline
from proofforge.compiler.contract.values import Json
from proofforge.harnesses import tools
from proofforge.harnesses.cosmwasm.app import Receipt, binary
from proofforge.harnesses.cosmwasm.chain import CosmWasmChain
from proofforge.harnesses.cosmwasm.wallet import Wallet
from proofforge.harnesses.protocol import MAIN, Clock, Executor, Unavailable
from proofforge.harnesses.registry import find_executor, open_executor
from proofforge.harnesses.wire.json_values import compact
from proofforge.testkit.assets import kinds

TARGET = "wasm-cosmwasm"
SUPPLY, AMOUNT = 10**12, 25 * 10**6
BALANCES = {"alice": SUPPLY - 3 * AMOUNT - 9, "bob": 3 * AMOUNT, "carol": 7, "dave": 2}


def calls(chain: CosmWasmChain) -> Iterator[tuple[str, str, Json]]:
    """Each with its title and its caller."""
    alice, bob, carol, dave = map(chain.address_of, BALANCES)
    transfer = {"recipient": bob, "amount": str(AMOUNT)}
    yield "`transfer`, to a new holder", "alice", {"transfer": transfer}
    yield "`transfer` of 9", "alice", {"transfer": {"recipient": carol, "amount": "9"}}
    # cw20-base stores decimal text, so this is its cheapest.
    yield "`transfer`, with balances of one digit", "carol", {"transfer": {"recipient": dave, "amount": "2"}}
    yield "`transfer`", "alice", {"transfer": transfer}
    yield "`increase_allowance`", "alice", {"increase_allowance": {"spender": carol, "amount": str(SUPPLY)}}
    yield "`transfer_from`", "carol", {"transfer_from": {"owner": alice, **transfer}}


def measure(executor: Executor, code: bytes, is_ours: bool) -> dict[str, Receipt]:
    chain, clock = executor.start(), Clock()
    assert isinstance(chain, CosmWasmChain)
    alice, place = chain.actor("alice"), chain.place_of(MAIN)
    first = [{"address": alice.address, "amount": str(SUPPLY)}]
    theirs = {"name": "Test token", "symbol": "TEST", "decimals": 6, "initial_balances": first}
    setting = binary(compact({"supply": str(SUPPLY)} if is_ours else theirs))
    chain.app.upload(alice, place.code_id, code)
    chain.app.instantiate(alice, place, {"code_id": place.code_id, "msg": setting, "label": "token"}, clock)
    receipts = {}
    for title, caller, message in calls(chain):
        fields = {"contract_addr": place.address, "msg": binary(compact(message)), "funds": []}
        receipts[title] = chain.app.transact(chain.actor(caller), {"wasm": {"execute": fields}}, clock)
    wallet, token = Wallet(chain.app, clock), chain.token_of(MAIN)
    balances = {name: wallet.balance(token, chain.address_of(name)) for name in BALANCES}
    if balances != BALANCES:
        sys.exit(f"{'our token' if is_ours else 'cw20-base'} ends with {balances}, and not {BALANCES}")
    return receipts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--executor", choices=("wasmtime", "wasmvm", "wasmd"), default="wasmd")
    try:
        executor = open_executor(find_executor(TARGET, parser.parse_args().executor))
        theirs = (tools.require(tools.tool_named("cosmwasm-sdk-contracts")) / "token.wasm").read_bytes()
    except (Unavailable, tools.ToolMissing) as error:
        sys.exit(str(error))
    source = pipeline.load_contract(Path(kinds.__file__).with_name("plain_token.py"))
    ours = pipeline.build(source, TARGET).artifact.code
    mine, peer = measure(executor, ours, True), measure(executor, theirs, False)
    print(f"Run on {executor.version()}. Both tokens ended with the right balances.")
    for title, unit in (
        ("The SDK's gas, which a transaction pays for", "sdk_gas"),
        ("The VM's gas", "vm_gas"),
    ):
        print(f"\n{title}\n", header("call", "ProofForge", "cw20-base", "ratio"), sep="\n")
        for call in mine:
            a, b = (getattr(side[call], unit) for side in (mine, peer))
            print(row(call, a, b, f"{a / b:.2f}"))
    print(f"\nCode size: {len(ours):,} bytes, and {len(theirs):,} for cw20-base.")


if __name__ == "__main__":
    main()
