"""The `chain` fixture, on every target."""

from dataclasses import replace

import pytest

from proofforge.compiler.build import pipeline
from proofforge.testkit.fixture.chain import CallFailed, Divergence
from proofforge.testkit.messages.errors import UsageError
from tests.kit.samples import BANK


def test_calls_events_and_failures(chain, project):
    bank = chain.connect("alice").deploy(project / "bank.py", supply=100)
    assert bank.connect("alice").move("bob", amount=30) == 1
    assert chain.events == [{"Moved": {"to": "bob", "amount": 30}}]
    assert chain.target == "sui" or chain.cost > 0
    with chain.fails("Insufficient"):
        bank.connect("bob").move("alice", 31)
    assert chain.events == []
    assert bank.call("balance", "alice") == 70


@pytest.mark.targets("evm", "solana", "near", "cosmwasm", "aptos")
def test_the_clock_and_several_contracts(chain, project):
    with chain.fails("Empty"):
        chain.deploy(project / "bank.py", 0)
    bank, clock = chain.deploy(project / "bank.py", 9), chain.deploy(project / "clock.py")
    chain.advance(60, blocks=2)
    assert (clock.time(), clock.height()) == (1_700_000_060, 102)
    bank.move(clock, 4)
    assert chain.events == [{"Moved": {"to": clock.address, "amount": 4}}]
    with pytest.raises(UsageError, match="only forward"):
        chain.time -= 1


@pytest.mark.targets("evm", "cosmwasm")
def test_value_and_payments(chain, project):
    till = chain.deploy(project / "till.py")
    assert till.connect("alice", value=6).call("connect", "bob") == 6
    assert chain.payments == [{"to": "bob", "amount": 5}]


@pytest.mark.targets("near")
def test_mistakes_in_a_test_are_named(chain, project):
    bank = chain.deploy(project / "bank.py", 1)
    with pytest.raises(AttributeError, match="did you mean `move`"):
        bank.mov("bob", 1)
    with pytest.raises(TypeError, match="-1 does not fit u64"):
        bank.move("bob", -1)
    with pytest.raises(TypeError, match="`to` is given twice"):
        bank.move("bob", to="carol", amount=1)
    with pytest.raises(CallFailed, match="Insufficient"):
        bank.move("bob", 2)
    with pytest.raises(AssertionError, match="nothing failed"), chain.fails("Insufficient"):
        bank.move("bob", 0)
    with pytest.raises(AssertionError, match="expected 'Overflow'"), chain.fails("Overflow"):
        bank.move("bob", 2)
    with pytest.raises(AssertionError, match=r"till\.py:7"):
        chain.deploy(project / "till.py")


@pytest.mark.targets("near")
def test_a_chain_that_leaves_the_reference_fails_the_test_unasked(chain, project, monkeypatch):
    (project / "wrong.py").write_text(BANK.replace("moves += 1", "moves += 2"))
    wrong, build = pipeline.build(pipeline.load_contract(project / "wrong.py"), "near"), pipeline.build
    monkeypatch.setattr(
        pipeline, "build", lambda *how, **named: replace(build(*how, **named), artifact=wrong.artifact)
    )
    with pytest.raises(Divergence, match=r"reference +returns 1\n +near +returns 2"):
        chain.deploy(project / "bank.py", 1).move("bob", 1)
