"""Both executors report what the package did, and Aptos's steps, snapshots and keeps the chain's rules."""

from types import SimpleNamespace

import pytest

from proofforge.harnesses.move.aptos.vm import MoveVm
from proofforge.harnesses.protocol import Call, Deploy, Emitted, Inapplicable, Outcome
from tests.move.kit import APTOS, BANK, build, check_calls, edited, executor, on_both, without_costs


@on_both
def test_an_artifact_that_computes_wrongly_shows_its_own_result(target):
    broken = edited(build(BANK, target), "+ amount", "+ amount + 1")
    steps = [Deploy(broken), Call("pay", (5,), "alice"), Call("share", ("alice", 1))]
    assert [outcome.returns for outcome in executor(target).run(steps)] == [None, 6, 6]


@on_both
@pytest.mark.parametrize(
    ("old", "new", "said"),
    [
        ("+ amount", "+ missing", "missing"),
        ("E_UNLUCKY: u64 = 100", "E_UNLUCKY: u64 = 999", "999"),
        ("runtime::slot(&mut state.held, caller, 0u128)", "table::borrow_mut(&mut state.held, caller)", ""),
    ],
    ids=["does not compile", "aborts with a code that has no name", "aborts in the framework"],
)
def test_a_broken_artifact_is_a_fault_and_ends_the_run(target, old, new, said):
    steps = [Deploy(edited(build(BANK, target), old, new)), Call("pay", (13,)), Call("pay", (1,))]
    outcomes = executor(target).run(steps, [Outcome(), Outcome(failure="Unlucky")])
    assert len(outcomes) == (1 if said == "missing" else 2)
    assert outcomes[-1].failure is None
    assert said in outcomes[-1].fault


@on_both
def test_two_deployments_keep_their_own_state_and_name(target):
    bank = build(BANK, target)
    steps = [Deploy(bank), Deploy(bank, name="other"), Call("pay", (2,)), Call("pay", (3,), "self", "other")]
    *_, first, second = executor(target).run(steps)
    assert (first.returns, second.returns) == (2, 3)
    assert second.events[1] == Emitted("Paid", ("self", 3), "other")


@on_both
def test_value_cannot_be_attached(target):
    with pytest.raises(Inapplicable, match="attaches no value"):
        executor(target).run([Deploy(build(BANK, target)), Call("pay", (1,), value=1)])


def test_a_snapshot_can_be_restored_again_and_again():
    chain = executor(APTOS).start()
    chain.deploy(Deploy(build(BANK, APTOS)))
    chain.call(Call("pay", (5,)))
    snapshot = chain.snapshot()
    for amount in (1, 2):
        assert chain.call(Call("pay", (amount,))).returns == 5 + amount
        chain.restore(snapshot)


def test_chains_of_one_process_share_neither_code_nor_layouts():
    chains = [executor(APTOS).start() for _ in range(2)]
    chains[0].deploy(Deploy(build(BANK, APTOS)))
    chains[1].deploy(
        Deploy(
            build(
                BANK.replace("+= amount", "+= 2 * amount").replace("    held:", "    first: bool\n    held:"),
                APTOS,
            )
        )
    )
    assert [chain.call(Call("pay", (5,))).returns for chain in chains * 2] == [5, 10, 10, 20]


@pytest.mark.parametrize(
    ("addition", "said"),
    [
        ("entry fun answer(): u64 { 1 }", "cannot return values"),
        ("entry fun take(_paid: Paid) {}", "not supported as a parameter type"),
        ("".join(f'public fun f{i}(): vector<u8> {{ b"{str(i) * 30_000}" }}' for i in range(3)), "65,536"),
    ],
    ids=["result", "struct", "size"],
)
def test_what_aptos_would_not_publish_is_a_fault(addition, said):
    artifact = edited(build(BANK, APTOS), "    fun init_module", f"{addition}\nfun init_module")
    [outcome] = executor(APTOS).run([Deploy(artifact)])
    assert said in outcome.fault


def test_a_map_of_ten_thousand_entries_costs_what_one_of_ten_does():
    source = """
    class Book(Contract):
        entries: Map[u64, u64]

        @entry
        def fill(self, start: u64, count: u64) -> None:
            for at in bounded(count, 1000):
                self.entries[start + at] = 1

        @entry
        def bump(self, key: u64) -> u64:
            self.entries[key] += 1
            return self.entries[key]
    """

    def probes(fills):
        calls = [Call("bump", (key,)) for key in (7, 1 << 40)]
        steps = [Deploy(build(source, APTOS)), *(Call("fill", fill) for fill in fills), *calls]
        return executor(APTOS).run(steps)[-2:]

    large = probes([(start, 1000) for start in range(0, 10_000, 1000)])
    assert without_costs(large) == [Outcome(2), Outcome(1)]
    assert [outcome.cost for outcome in large] == [outcome.cost for outcome in probes([(0, 10)])]


@pytest.mark.parametrize("state", ["", "seen: u8"])
def test_a_contract_that_knows_its_address_cannot_share_it_with_an_account(state, monkeypatch):
    source = f"""
    class Mirror(Contract):
        {state}
        @view
        def me(self) -> Address:
            return self_address()
    """
    check_calls(build(source, APTOS), [("me", (), "self")])
    transact = MoveVm.transact

    def without_making_the_object(vm, storage, clock, sender, function, *rest):
        if "create_owned" in repr(function):
            return SimpleNamespace(error=None)
        return transact(vm, storage, clock, sender, function, *rest)

    monkeypatch.setattr(MoveVm, "transact", without_making_the_object)
    assert "99" in executor(APTOS).start().publish(Deploy(build(source, APTOS))).fault
    assert executor(APTOS).start().publish(Deploy(build(BANK, APTOS))) == Outcome()
