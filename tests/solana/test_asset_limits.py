"""What the build counts for operations on assets is no less than the real programs take."""

import pytest
from solders import system_program

from benchmarks.bounds.pda_tries import FirstTryExecutor
from proofforge.compiler.backends.protocol import DEPLOYMENT
from proofforge.compiler.backends.solana.planning import tokens
from proofforge.compiler.build import pipeline
from proofforge.compiler.ir.operations.assets import Operation
from proofforge.harnesses.protocol import Call, CreateAsset, Deploy
from proofforge.harnesses.solana import discovery
from tests.solana.contracts import refusals, started
from tests.solana.treasuries import SPL, TOKEN_2022, funded_treasury, treasury_build

AIRDROP = """
class Airdrop(Contract):
    coin = Issued(name="Coin", symbol="COIN", decimals=0)

    @entry
    def drop(self, payees: Array[Address, Literal[{}]]) -> None:
        for payee in payees:
            self.coin.mint(payee, 1)
"""


@pytest.mark.parametrize("program", [SPL, TOKEN_2022], ids=["spl", "token-2022"])
def test_the_dearest_payment_is_within_its_logs_and_instructions(program):
    bench = funded_treasury(program)
    gift = {"from_pubkey": bench.key("alice"), "to_pubkey": bench.holding("bob"), "lamports": 128 * 5_080}
    assert bench.passes(system_program.transfer(gift), "alice")
    _, receipt = discovery.complete(bench.instruction("pay", ("bob",), 1), lambda sent: bench.send(sent[-1]))
    inner = [line for line in receipt.logs if str(bench.program.id) not in line]
    assert (receipt.error, len(receipt.inner)) == (None, tokens.inner_calls(Operation.SEND, False))
    assert 0.75 < sum(map(len, inner)) / tokens.log_bytes(Operation.SEND, False) <= 1


def test_five_payments_fit_a_call_and_six_are_refused():
    assert len(started(AIRDROP.format(5)).call(Call("drop", (tuple("abcde"),))).movements) == 5
    assert [each.subject for each in refusals(AIRDROP.format(6))] == ["limit.log_bytes"]


@pytest.mark.parametrize("kinds", [(), ("token-2022",)])
def test_no_call_costs_more_than_its_bound(kinds):
    built = treasury_build()
    bounds = pipeline.cost_bounds(built)
    steps = [
        CreateAsset("dollar", (("deployer", 90),), kinds=frozenset(kinds)),
        Deploy(built.artifact, (100, "dollar")),
        Call("take_both", (60, True, 90)),
        Call("pay", (("bob", "carol", "dave"), 30)),
        Call("pay_own", ("bob", 10)),
        Call("mint", ("carol", 10)),
        Call("burn", (10,)),
    ]
    for step, outcome in list(zip(steps, FirstTryExecutor([built]).run(steps), strict=True))[1:]:
        bound = bounds[step.method if isinstance(step, Call) else DEPLOYMENT]
        assert (outcome.failure, outcome.fault, bound.calls_out) == (None, None, True)
        assert 0.5 < (outcome.cost - outcome.peer_cost) / bound.fixed <= 1, step
