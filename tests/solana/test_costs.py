"""Compute units: the targets for the benchmark contracts, flat maps, and the static bound."""

from pathlib import Path

import pytest
from solders.pubkey import Pubkey

from proofforge.compiler.build import pipeline
from proofforge.harnesses.protocol import DEPLOYER, MAIN, Call, Deploy
from proofforge.harnesses.solana.litesvm import LiteSvmExecutor
from proofforge.harnesses.solana.workbench import Workbench
from tests.solana.contracts import build, started

CONTRACTS = Path(__file__).parents[2] / "benchmarks" / "contracts"
PDA_TRY = {"balances": 85 + (40 + 54) // 2 + 159 + 11, "allowances": 85 + (72 + 54) // 2 + 159 + 11}
"""A hash of the header and what follows it, a test of the curve, and the instructions around them."""
INVOCATION = 1_000
TRANSFER_EVENT = 100 + 100 + 8 + 32 + 32 + 8
"""The syscall, its one field, and that field's bytes."""


def deployed(name, *args):
    built = pipeline.build(pipeline.load_contract(CONTRACTS / f"{name}.py"), "solana")
    chain = LiteSvmExecutor().start()
    chain.deploy(Deploy(built.artifact, args))
    return built, chain


def retries(chain, map_name, *keys):
    """What the bumps cost that fail before an entry's PDA is found."""
    program = chain.program(MAIN)
    account = next(
        account
        for instruction in program.instructions.values()
        for account in instruction["accounts"]
        if account["name"].startswith(map_name)
    )
    seeds = [bytes(account["pda"]["seeds"][0]["value"]), *(bytes(chain.book.key(key)) for key in keys)]
    return PDA_TRY[map_name] * (255 - Pubkey.find_program_address(seeds, program.id)[1])


def test_the_counter_meets_its_targets():
    built, chain = deployed("counter")
    assert len(built.artifact.code) <= 2_000
    assert chain.call(Call("increment")).cost <= 35
    assert chain.call(Call("get")).cost <= 135


def test_a_transfer_between_holders_meets_its_target():
    _, chain = deployed("token")
    for holder in ("alice", "bob"):
        chain.call(Call("mint", (holder, 10)))
    outcome = chain.call(Call("transfer", ("bob", 3), "alice"))
    assert outcome.events
    assert outcome.cost <= 135 + TRANSFER_EVENT


def test_a_map_of_ten_thousand_entries_costs_what_one_of_ten_does():
    _, chain = deployed("token")

    def costs(newcomer):
        created = chain.call(Call("mint", (newcomer, 5))).cost - retries(chain, "balances", newcomer)
        moved = chain.call(Call("transfer", ("holder0", 1), newcomer))
        read = chain.call(Call("balance_of", (newcomer,)))
        assert read.returns == 4
        return created, moved.cost, read.cost

    def fill(start, stop):
        for number in range(start, stop):
            assert chain.call(Call("mint", (f"holder{number}", 1))).events

    fill(0, 10)
    small = costs("early")
    fill(10, 10_000)
    assert costs("late") == small


@pytest.mark.parametrize(
    ("name", "args", "calls"),
    [
        ("counter", (), [Call("increment"), Call("get")]),
        ("vault", (30, 0), [Call("deposit", (10**6,)), Call("withdraw", (5,)), Call("set_fee", (1,))]),
        ("loops", (), [Call("sum_of_squares", (1_000,))]),
    ],
)
def test_the_bound_is_close_to_the_dearest_call(name, args, calls):
    built, chain = deployed(name, *args)
    bounds = pipeline.cost_bounds(built)
    for call in calls:
        cost = chain.call(call).cost
        assert cost <= bounds[call.method].total <= 1.25 * cost


def test_the_bound_with_maps_is_close_once_pda_tries_are_counted():
    built, chain = deployed("token")
    bounds = pipeline.cost_bounds(built)
    dearest = {
        Call("mint", ("a", 1)): [("balances", "a")],
        Call("balance_of", ("b",)): [("balances", "b")],
        Call("transfer", ("d", 0), "c"): [("balances", "c"), ("balances", "d")],
        Call("approve", ("e", 1)): [("allowances", DEPLOYER, "e")],
        Call("transfer_from", ("f", "g", 0)): [
            ("allowances", "f", DEPLOYER),
            ("balances", "f"),
            ("balances", "g"),
        ],
    }
    for call, entries in dearest.items():
        cost = chain.call(call).cost - sum(retries(chain, *entry) for entry in entries)
        bound = bounds[call.method]
        assert cost <= bound.fixed <= 1.25 * cost, call
        assert (bound.terms[0].unit, bound.terms[0].count) == (PDA_TRY["allowances"], 19 * len(entries))


def test_the_bound_has_a_term_for_an_address_that_was_funded_in_advance():
    built, _ = deployed("token")
    bench = Workbench(built.artifact)
    bench.passes(bench.instruction("initialize"))
    mint = bench.instruction("mint", "alice", 1)
    before = bench.chain.snapshot()
    plain = bench.send(mint).cost
    bench.chain.restore(before)
    bench.forge(mint.accounts[2].pubkey, b"", Pubkey.default())
    assert 0 < bench.send(mint).cost - plain <= pipeline.cost_bounds(built)["mint"].terms[1].unit


def test_a_long_call_asks_for_more_units_and_more_heap_within_its_bound():
    source = """
    class Long(Contract):
        @view
        def run(self, at: u64) -> u64:
            items = Array[u64, Literal[20_000]]()
            for i in range(20_000):
                items[i] = i * at + i // 3 + at
            return items[19_999]
    """
    outcome = started(source, allocator__heap_size=160 << 10).call(Call("run", (2,)))
    assert outcome.returns == 19_999 * 2 + 6_666 + 2
    bound = pipeline.cost_bounds(build(source, allocator__heap_size=160 << 10))["run"]
    assert 200_000 < outcome.cost <= bound.total <= 1.05 * outcome.cost


def test_the_bound_of_a_call_to_a_peer_leaves_out_what_the_peer_spends():
    source = """
    class Oracle(Interface):
        @view
        def price(self) -> u64:
            raise NotImplementedError

    class Reader(Contract):
        @view
        def read(self, oracle: Address) -> u64:
            return Oracle(oracle).price()
    """
    bound = pipeline.cost_bounds(build(source))["read"]
    assert bound.calls_out
    assert bound.fixed > INVOCATION
    assert "accounts that its peers need" in [term.name for term in bound.terms]
