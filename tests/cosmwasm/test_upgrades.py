"""`migrate`, from today's builds and from the one that version 0.1.0 made in `released/`."""

from functools import cache
from pathlib import Path

import pytest

from proofforge.compiler.build import pipeline
from proofforge.compiler.build.artifact import read_artifact
from proofforge.compiler.contract.diagnostics import Refusal
from proofforge.harnesses.protocol import Call, Deploy, Payment, Upgrade
from tests.snippets import load
from tests.wasm.kit import run

RELEASED = Path(__file__).with_name("released")
SAME = (RELEASED / "jar.py").read_text().partition("\n\n\n")[2]
GROWN = (
    SAME.replace("    owner: Address\n", "    level: u64\n    heir: Address\n    owner: Address\n")
    + """
    @migrate
    def start(self, level: u64) -> None:
        assert level > 0, "NoLevel"
        self.level = level + self.count
        self.heir = caller()
        send(self.owner, 1)

    @view
    def summary(self) -> Summary:
        return Summary(self.level, self.heir, self.owner, self.count, self.motto, self.note)

class Summary(Struct):
    level: u64
    heir: Address
    owner: Address
    count: u64
    motto: String[Literal[300]]
    note: String[Literal[40]]
"""
)
OLD = read_artifact(RELEASED / "wasm-cosmwasm")


@cache
def successor(source, denom="uosmo"):
    return pipeline.build(load(source), "cosmwasm", {"cosmwasm.denom": denom}, upgrade_from=OLD).artifact


@pytest.fixture
def chain(executor):
    started = executor.start()
    started.deploy(Deploy(OLD, ("Thanks",)))
    run(started, "tip", "hi", caller="bob", value=40)
    return started


def test_a_released_build_upgrades_with_its_data_and_its_funds(chain):
    assert chain.upgrade(Upgrade(successor(GROWN), (5,), "bob")).failure == "NotDeployer"
    assert chain.upgrade(Upgrade(successor(GROWN), (0,))).failure == "NoLevel"
    assert run(chain, "tipped", "bob") == 40
    assert chain.upgrade(Upgrade(successor(GROWN), (5,))).payments == (Payment("deployer", 1),)
    assert run(chain, "summary") == (6, "deployer", "deployer", 1, "Thanks", "hi")
    assert (run(chain, "tipped", "bob"), run(chain, "take", 40)) == (40, "InsufficientFunds")
    assert chain.call(Call("take", (39,))).payments == (Payment("deployer", 39),)


@pytest.mark.parametrize(
    ("first", "second"), [(GROWN, GROWN), (GROWN, SAME), (SAME, GROWN)], ids=["again", "shorter", "longer"]
)
def test_a_migration_runs_only_over_the_build_that_it_was_made_for(chain, first, second):
    outcomes = [chain.upgrade(Upgrade(successor(each), (5,) * (each is GROWN))) for each in (first, second)]
    assert [(each.failure, each.fault) for each in outcomes] == [(None, None), ("WrongCodeVersion", None)]


def test_the_chain_refuses_a_build_that_upgrades_none(chain):
    fresh = pipeline.build(load(SAME), "cosmwasm").artifact
    assert "migrate" in chain.upgrade(Upgrade(fresh)).fault
    assert run(chain, "tipped", "bob") == 40


def test_another_coin_is_refused():
    with pytest.raises(Refusal) as caught:
        successor(SAME, "uatom")
    [only] = caught.value.diagnostics
    assert (only.code, only.hint) == ("PF0310", "build with `--set cosmwasm.denom=uosmo`")
