"""What the fixture says of a call: the stack of a failure, the tree, and prints."""

from contextlib import closing
from pathlib import Path

import pytest

from proofforge.compiler.build.pipeline import load_contract
from proofforge.harnesses.protocol import Call, Clock
from proofforge.testkit.debugging.traced_chain import explain_last_step
from proofforge.testkit.fixture.chain import CallFailed, Chain
from proofforge.testkit.fuzz.cpython import run_in_cpython
from proofforge.testkit.running.selection import Settings
from proofforge.testkit.scenario.script import Deployment

CONTRACTS = Path(__file__).with_name("contracts")


@pytest.fixture
def chain():
    with closing(Chain(None, Settings(root=CONTRACTS), [CONTRACTS])) as reference_alone:
        yield reference_alone


def notes_of(call, error=CallFailed):
    with pytest.raises(error) as raised:
        call()
    return raised.value.__notes__[0].splitlines()[1:]


def test_a_stack_crosses_peers_helpers_and_files(chain):
    broker, bank = chain.deploy("broker.py"), chain.deploy("bank.py", 10)
    assert notes_of(lambda: broker.forward(bank, 9)) == [
        "  broker.py:13, in forward",
        "    return Bank(bank).deposit(half)",
        "      bank = 'contract2'",
        "      amount = 9",
        "      half = 4",
        "  bank.py:27, in contract2.deposit",
        "    net = after_fee(amount, self.fee)",
        "      amount = 4",
        "      self.fee = 10",
        "  fees.py:5, in contract2.after_fee",
        "    rest = amount - fee",
        "      amount = 4",
        "      fee = 10",
    ]


def test_a_frame_shows_the_state_that_its_line_read_and_no_generators_variable(chain):
    bank = chain.deploy("bank.py", 1).connect("alice")
    bank.deposit(5)
    assert notes_of(lambda: bank.withdraw(9))[2:] == ["      amount = 9", "      self.balances['alice'] = 4"]
    assert notes_of(lambda: bank.echo({"amounts": [1, 6]}, 77))[2:] == [
        "      note = Note(amounts=[1, 6], to=None)",
        "      x = 77",
        "      large = True",
    ]


def test_a_failure_before_the_body_has_a_frame(chain):
    bank = chain.deploy("bank.py", 1)
    assert notes_of(lambda: bank.connect("alice", value=3).withdraw(1))[::2] == [
        "  bank.py:34, in withdraw",
        "      amount = 1",
    ]


def test_an_unmet_expectation_is_explained(chain):
    bank = chain.deploy("bank.py", 1)

    def expect(amount):
        with chain.fails("Other"):
            bank.withdraw(amount)

    assert notes_of(lambda: expect(1), AssertionError)[0] == "  bank.py:35, in withdraw"
    assert "del self.balances['deployer'] (was 0)" in notes_of(lambda: expect(0), AssertionError)[1]


def test_the_trace_is_a_tree_with_lines(chain):
    chain.deploy("bank.py", 1).connect("alice").deposit(5)
    assert [(node.kind, node.text, f"{node.source.path}:{node.source.line}") for node in chain.trace] == [
        ("call", "deposit(amount=5) by alice -> 4", "bank.py:26"),
        ("call", "after_fee(amount=5, fee=1) -> 4", "fees.py:4"),
        ("print", "print: net 4", "bank.py:28"),
        ("write", "self.balances['alice'] = 4 (was 0)", "bank.py:29"),
        ("event", "emit Paid(who='alice', amount=4)", "bank.py:30"),
        ("call", "balance(who='alice') -> 4", "bank.py:42"),
    ]
    assert len(chain.trace.children) == 5 and "\n`- balance(" in str(chain.trace)


def test_a_long_call_keeps_its_stack_and_says_what_it_dropped(chain, monkeypatch):
    for module in ("compiler.reference.tracing", "testkit.debugging.call_trees"):
        monkeypatch.setattr(f"proofforge.{module}.MOST_RECORDS", 1)
    bank = chain.deploy("bank.py", 10)
    assert "  fees.py:5, in after_fee" in notes_of(lambda: bank.deposit(1))
    assert chain.trace.children[-1].text == "and 1 more, which were not kept"


@pytest.mark.parametrize("args", [(1234567, -3), (0, 4), (13, 0)])
def test_prints_are_cpythons(chain, capsys, args):
    steps = [Deployment("self", (), "deployer", Clock()), Call("add", args)]
    run_in_cpython((CONTRACTS / "chatty.py").read_text(encoding="utf-8"), steps)
    expected = capsys.readouterr().out
    chatty = chain.deploy("chatty.py")
    if args[0] == 13:
        with chain.fails("Unlucky"):
            chatty.add(*args)
    else:
        chatty.add(*args)
    assert capsys.readouterr().out == expected and "skipped\n" in expected


def test_any_steps_can_be_explained_afterwards():
    path = CONTRACTS / "bank.py"
    steps = [Deployment("self", (3,), "deployer", Clock()), Call("deposit", (2,))]
    assert "    rest = amount - fee\n" in explain_last_step(
        steps, {"self": load_contract(path)}, {"self": path}
    )
