"""State from the chain's storage: in the fixture, in a step's `state`, and against the reference's."""

from dataclasses import replace
from pathlib import Path

import pytest

from proofforge.compiler.build.artifact import read_artifact
from proofforge.compiler.targets.registry import BUILT_IN, find_target
from proofforge.harnesses.protocol import MAIN, Call, Deploy, Outcome, Unavailable
from proofforge.harnesses.storage.contents import Stored
from proofforge.testkit.fixture.chain import Chain, Divergence
from proofforge.testkit.messages.errors import UsageError
from proofforge.testkit.running.execution import Execution
from proofforge.testkit.running.results import Status
from proofforge.testkit.running.runner import ScenarioRunner
from proofforge.testkit.running.selection import Settings, select_lanes

CHAINS = [target.short_name for target in BUILT_IN]

DESK = """
from enum import Enum, auto
from typing import Literal

from proofforge import Address, Contract, List, Map, String, Struct, caller, entry, i16, u8, u64, view


class Side(Enum):
    BUY = auto()
    SELL = auto()


class Order(Struct):
    side: Side
    limit: i16 | None
    notes: List[String[Literal[40]], Literal[3]]


class Desk(Contract):
    fee: u8
    owner: Address
    orders: Map[Address, Order]
    quotes: Map[tuple[i16, Side], u64]
    marks: Map[String[Literal[8]], Map[bool, u8]]

    def __init__(self) -> None:
        self.fee = 3
        self.owner = caller()

    @entry
    def place(self, limit: i16 | None, note: String[Literal[40]]) -> None:
        self.orders[caller()].side = Side.SELL
        self.orders[caller()].limit = limit
        self.orders[caller()].notes.append(note)
        self.quotes[-2, Side.SELL] += 7
        self.marks["é"][True] = 0

    @entry
    def cancel(self) -> None:
        del self.orders[caller()]

    @view
    def state(self) -> u8:
        return 9
"""
LONG = "a note that needs more than one word"


@pytest.fixture
def folder(tmp_path):
    (tmp_path / "desk.py").write_text(DESK, encoding="utf-8")
    return tmp_path


def lane_of(chain, executor=None):
    [lane] = select_lanes([chain], [executor] if executor else [])
    try:
        lane and Execution(lane.executor).version()
    except Unavailable as missing:
        pytest.skip(str(missing))
    return lane


def runner_of(folder, steps):
    path = folder / "desk.scenario.toml"
    path.write_text(f'contract = "desk.py"\n{steps}', encoding="utf-8")
    return ScenarioRunner(path, Settings())


@pytest.mark.parametrize(
    ("name", "executor"), [*((name, None) for name in ("reference", *CHAINS)), ("evm", "revm")]
)
def test_the_fixture_reads_every_kind_of_variable(folder, name, executor):
    chain = Chain(lane_of(name, executor), Settings(), [folder])
    desk = chain.deploy("desk.py")
    orders = desk.state.orders
    desk.connect("alice").place(-5, LONG)
    desk.connect("bob").place(None, LONG)
    desk.connect("bob").cancel()  # On the EVM the words of his note stay behind.
    assert (desk.state.fee, desk.state.owner) == (3, "deployer")
    assert orders == {"alice": {"side": "SELL", "limit": -5, "notes": [LONG]}}
    assert orders["bob"] == {"side": "BUY", "limit": None, "notes": []}
    assert ("alice" in orders, "bob" in orders, orders.get("bob")) == (True, False, None)
    assert (desk.state.quotes[-2, "SELL"], desk.state.quotes[2, "SELL"]) == (14, 0)
    assert desk.state.quotes == {(-2, "SELL"): 14}
    assert desk.state.marks == {"é": {True: 0}}
    assert desk.state() == 9
    chain.close()


def test_the_fixture_names_what_is_wrong(folder):
    state = Chain(None, Settings(), [folder]).deploy("desk.py").state
    with pytest.raises(AttributeError, match=r"`Desk` has no state variable `order`.*`orders`"):
        _ = state.order
    with pytest.raises(TypeError, match="the key of `quotes`: Side has no member `SEL`"):
        state.quotes[1, "SEL"]
    with pytest.raises(TypeError, match=r"a key of 1 part does not fit Map\[tuple\[i16, Side\], u64\]"):
        state.quotes[1]
    with pytest.raises(AttributeError, match="a test cannot set `fee`"):
        state.fee = 1


def test_the_fixture_reads_the_chain_and_not_the_reference(folder):
    chain = Chain(lane_of("near"), Settings(), [folder])
    desk = chain.deploy("desk.py")
    chain._reference.world.storage = {**chain._reference.world.storage, (MAIN, "fee"): 4}
    with pytest.raises(Divergence, match=r"reference  fee = 4\n  near +fee = 3"):
        _ = desk.state.fee
    chain.close()


STEPS = """
[[peer]]
name = "other"
contract = "desk.py"

[deploy]
state = { fee = 3, orders.alice = { side = "BUY", notes = [] } }

[[step]]
to = "other"
call = "place"
caller = "alice"
args = [-5, "hi"]
state = { orders.alice = { side = "SELL", limit = -5, notes = ["hi"] }, quotes = { -2 = { SELL = %d } } }

[[step]]
call = "cancel"
state = { quotes = { -2 = { SELL = 0 } }, marks = { "é" = { true = 0 } }, owner = "deployer" }
"""


@pytest.mark.parametrize("name", ["reference", *CHAINS])
def test_a_step_states_what_is_stored(folder, name):
    run = runner_of(folder, STEPS % 7).run(lane_of(name))
    assert run.status is Status.PASSED, run.reason
    assert not [each for each in run.unchecked if "stor" in each.subject or each.subject == "state"]


@pytest.mark.parametrize("name", ["reference", "evm"])
def test_a_wrong_state_fails_at_its_line(folder, name):
    difference = runner_of(folder, STEPS % 8).run(lane_of(name)).difference
    assert (difference.aspect, difference.scenario_line.line) == ("state", 15)
    assert difference.expected == 'other.quotes[-2]["SELL"] = 8'
    assert difference.actual == 'other.quotes[-2]["SELL"] = 7'


@pytest.mark.parametrize(
    ("state", "said"),
    [
        ("{ fees = 1 }", "there is no state variable `fees`"),
        ("{ fee = 256 }", "the state of `fee`: 256 does not fit u8"),
        ("{ orders = 1 }", "must be a table of one or more keys"),
        ("{ quotes = { 1 = {} } }", "must be a table of one or more keys"),
        ("{ quotes = { x = { BUY = 1 } } }", "a key of `quotes`: expected a decimal or 0x integer"),
        ("{ marks = { a = { yes = 1 } } }", "a key of `marks`: expected true or false"),
        ("{ quotes = { 1 = { BUY = 1 }, 0x1 = { BUY = 2 } } }", "this entry of `quotes` is named twice"),
    ],
)
def test_a_malformed_state_is_refused_with_its_place(folder, state, said):
    with pytest.raises(UsageError) as error:
        runner_of(folder, f'[[step]]\ncall = "cancel"\nstate = {state}\n')
    assert said in str(error.value)
    assert "desk.scenario.toml:4:" in str(error.value)


@pytest.mark.parametrize("name", CHAINS)
def test_an_entry_that_the_reference_never_wrote_is_found(folder, name):
    """The chain takes one step more than the reference knows of."""
    lane, runner = lane_of(name), runner_of(folder, '[[step]]\ncall = "cancel"\n')
    artifact = runner.build(lane.target, runner.recipe(), optimize=True)[MAIN].artifact
    steps = [Deploy(artifact), Call("place", ((), "hi"), "alice")]
    stored = Execution(lane.executor).run(steps, runner.subject.reference)[-1].state[MAIN]
    # The EVM and Sui cannot give a key back, and say only that something is there.
    assert stored.problems if name in ("evm", "sui") else stored.cells["quotes", -2, 1] == 7


def test_storage_that_cannot_be_read_is_reported_as_not_checked(folder, monkeypatch):
    runner = runner_of(folder, '[[step]]\ncall = "cancel"\nstate = { fee = 1 }\n')
    run_on_chain = Execution.run

    def without_layout(self, steps, predictions=()):
        bare = replace(steps[0].artifact, metadata={})
        return run_on_chain(self, [replace(steps[0], artifact=bare), *steps[1:]], predictions)

    monkeypatch.setattr(Execution, "run", without_layout)
    run = runner.run(lane_of("evm"))
    assert [str(each) for each in run.unchecked] == [
        "storage not checked: its artifact has no `storageLayout`",
        "state (line 4) not checked: its artifact has no `storageLayout`",
    ]
    assert runner.results([run], [], coverage=False).has_failures(strict=True)


@pytest.mark.parametrize("name", ["aptos", "sui"])
def test_a_released_artifact_is_decoded(name):
    artifact = read_artifact(Path(__file__).parents[1] / "move/released" / find_target(name).id)
    predictions = [Outcome(), Outcome(state={MAIN: Stored(vacant=(("held", "alice"),))})]
    trace = Execution(lane_of(name).executor).run([Deploy(artifact), Call("pay", (5,), "alice")], predictions)
    stored = trace[-1].state[MAIN]
    assert (stored.cells, stored.problems) == ({("held", "alice"): 5}, ())
