"""Claims are checked wherever a contract runs: scenarios, peers, ports, the fixture and counterexamples."""

import json
import random
from pathlib import Path

import pytest

from proofforge.compiler.claims.concrete.evaluation import Moment
from proofforge.compiler.claims.concrete.watch import ClaimWatch
from proofforge.compiler.ir import json_form
from proofforge.compiler.reference.world import Message, World
from proofforge.testkit.fixture.chain import Chain, ClaimBroken
from proofforge.testkit.fuzz.trial import compile_source
from proofforge.testkit.running.selection import Settings
from tests.verify.support import endings, source_of, verified

LEAKY = """
    @invariant(lambda self: total(self.balances) == self.supply)
    class Leaky(Contract):
        supply: u64
        balances: Map[Address, u64]

        def __init__(self, supply: u64) -> None:
            self.supply = self.balances[caller()] = supply

        @entry
        @succeeds(lambda self, amount: amount <= self.balances[caller()])
        def transfer(self, to: Address, amount: u64) -> None:
            assert amount != 13, "Unlucky"
            self.balances[caller()] -= amount
            self.balances[to] = amount
"""
TWICE = (
    'contract = "leaky.py"\ndeploy.args = [100]\n[[step]]\ncall = "transfer"\nargs = ["bob", 5]\nrepeat = 2\n'
)


def write(name, text):
    Path(name).write_text(source_of(text) if name.endswith(".py") else text, encoding="utf-8")
    return name


def test_a_scenario_fails_with_the_claim_its_line_the_step_and_the_values(cli):
    line = 1 + source_of(LEAKY).splitlines().index(LEAKY.splitlines()[1].strip())
    write("leaky.py", LEAKY)
    answer = cli("run", write("a.scenario.toml", TWICE), "-tevm")
    assert answer.status == 1
    for said in (
        'step 1, run 2 of 2, transfer(to="bob", amount=5) by deployer, breaks a claim',
        f"leaky.py:{line}: @invariant(",
        "total(self.balances) = 95, self.supply = 100",
    ):
        assert said in answer.out


def test_a_scenario_cannot_expect_a_failure_that_succeeds_rules_out(cli):
    write("leaky.py", LEAKY)
    text = TWICE.replace("5]\nrepeat = 2", '13]\nfails = "Unlucky"')
    [run] = cli("run", write("a.scenario.toml", text), "-treference", "--json").runs
    assert "it fails with 'Unlucky' at leaky.py:" in run["difference"]["actual"]
    assert cli("run", write("a.scenario.toml", text.replace("[100]", "[12]")), "-treference").status == 0


def test_an_invariant_is_checked_of_a_contract_without_init(cli):
    write("one.py", "@invariant(lambda self: self.n == 1)\nclass One(Contract):\n    n: u8\n")
    answer = cli("run", write("a.scenario.toml", 'contract = "one.py"'), "-treference", "--json")
    assert endings(answer) == ["claim"]


def test_the_new_version_s_invariant_is_checked_at_an_upgrade(cli):
    first = "class One(Contract, upgradeable=True):\n    n: u8\n"
    write("one.py", first)
    write("two.py", "@invariant(lambda self: self.n == 1)\n" + first)
    path = write("a.scenario.toml", 'contract = "one.py"\nstep = [{ upgrade = "two.py" }]')
    [run] = cli("run", path, "-treference", "--json").runs
    assert (run["difference"]["aspect"], run["difference"]["contractLine"]["path"]) == ("claim", "two.py")


def test_a_peer_s_claim_is_checked_in_a_call_from_another_contract(cli):
    write("leaky.py", LEAKY.replace("self.balances[caller()] -= amount", "pass"))
    write(
        "front.py",
        """
        class Token(Interface):
            def transfer(self, to: Address, amount: u64) -> None:
                raise NotImplementedError

        class Front(Contract):
            @entry
            def go(self, token: Address) -> None:
                Token(token).transfer(caller(), 1)
        """,
    )
    text = 'contract = "front.py"\npeer = [{ name = "coin", contract = "leaky.py", args = [7] }]\n'
    text += 'step = [{ call = "go", args = ["coin"] }]'
    [run] = cli("run", write("a.scenario.toml", text), "-treference", "--json").runs
    difference = run["difference"]
    assert (difference["contractLine"]["path"], "in `coin`" in difference["expected"]) == ("leaky.py", True)
    assert difference["actual"] == "total(self.balances) = 1, self.supply = 7"


def test_a_waiver_excuses_a_port_s_difference_and_not_a_broken_claim(cli):
    gate = """
        class Gate(Contract):
            @entry
            @succeeds(lambda n: n < 5)
            @ensures(lambda n, result: result <= n)
            def enter(self, n: u8) -> u8:
                BODY
    """
    write("gate.py", gate.replace("BODY", 'assert n % 2 == 0, "Odd"; return 4'))
    assert cli("build", "gate.py", "-tnear", "-o", "port").status == 0
    write("gate.py", gate.replace("BODY", "return n"))
    header = 'contract = "gate.py"\nport.near.artifact = "port/Gate/wasm-near"\n'
    header += 'port.near.waive = [{ method = "enter", reason = "r" }]\n'
    for n, ending in {1: "claim", 2: "claim", 6: "passed", 7: "passed"}.items():
        path = write("a.scenario.toml", header + f'step = [{{ call = "enter", args = [{n}] }}]')
        assert endings(cli("run", path, "-tnear", "--json")) == [ending], n


def test_the_fixture_raises_at_the_call_even_where_a_failure_is_expected(project):
    chain = Chain(None, Settings(), [project])
    token = chain.deploy(write("leaky.py", LEAKY), 100)
    with pytest.raises(ClaimBroken, match="fails with 'Unlucky'"), chain.fails("Unlucky"):
        token.transfer("bob", 13)
    token.transfer("bob", 5)
    with pytest.raises(ClaimBroken, match=r"total\(self.balances\) = 95, self.supply = 100"):
        token.transfer("bob", 5)


OUTSIDERS = """
    class Feed(Interface):
        def poke(self) -> None:
            raise NotImplementedError

    class Payer(Contract):
        @entry(payable=True)
        @succeeds(lambda to: to != Address() and to != self_address())
        def go(self, to: Address) -> None:
            BODY
"""


@pytest.mark.parametrize("body", ["send(to, attached_value())", "Feed(to).poke()"])
def test_a_payee_that_refuses_and_a_peer_that_fails_are_replayed(body, cli):
    text = "\n    from proofforge import self_address\n" + OUTSIDERS
    answer = cli("verify", write("payer.py", text.replace("BODY", body)), "--json", "--runs", "0")
    [obligation] = json.loads(answer.out)["claims"][0]["obligations"]
    scenario = obligation["counterexample"]["scenario"]
    assert endings(cli("run", scenario, "-tevm", "--json")) == ["claim"]
    write("payer.py", text.replace("BODY", "pass"))
    assert endings(cli("run", scenario, "-tevm", "--json")) == ["passed"]


def test_an_override_inherits_succeeds_and_the_claim_survives_json():
    text = """
        class Base:
            @entry
            @succeeds(lambda n: n < 10)
            def put(self, n: u8) -> None:
                pass

        class Strict(Base, Contract):
            @entry
            def put(self, m: u8) -> None:
                assert m < 9, "Large"
    """
    assert [each.grade for each in verified(text).verdicts] == ["refuted"]
    module = compile_source(source_of(text))
    assert json_form.parse_module(json_form.dump_module(module), "a.json").claims == module.claims


SUMS = """
    @invariant(lambda self: total(self.m) >= 0)
    @invariant(lambda self: total(self.grid, lambda row: total(row) + 1) >= 0)
    @invariant(lambda self: total(self.m, lambda v: v * self.rate + self.m[v]) >= 0)
    class Sums(Contract):
        rate: u8
        m: Map[u64, u64]
        grid: Map[u64, Map[u64, u64]]

        @entry
        @ensures(lambda old: total(old.m) + total(old.grid, lambda row: total(row) + 1) >= 0)
        @ensures(lambda self, old, a: total(self.m, lambda v: a + old.m[v]) >= 0)
        @ensures(lambda old, a: total(old.m, lambda v: v * a) >= 0)
        def change(self, how: u8, a: u64, b: u64) -> None:
            if how % 2 == 0:
                self.m[a] = self.grid[a][b] = b
            else:
                del self.m[b]
                del self.grid[a][b]
            self.rate = how // 4
            assert how < 6, "Undone"
"""


def test_running_totals_equal_fresh_sums_through_deletions_failures_and_snapshots():
    compared = []

    class Comparing(ClaimWatch):
        def judged(self, claim, moment, held, span, failure=None):
            term = self.placement("self").conditions[claim].term.left
            fresh = Moment(moment.scope, moment.message, dict(moment.state), dict(moment.old), moment.names)
            compared.append((moment.value(term), fresh.value(term)))

    dice, world, message = random.Random(1), World(), Message("alice", 0, 0)
    Comparing(world)
    world.deploy("self", compile_source(source_of(SUMS)), (), message)
    saved = world.snapshot()
    for turn in range(300):
        world.call("self", "change", (dice.randrange(8), dice.randrange(3), dice.randrange(3)), message)
        if turn % 50 == 20:
            saved = world.snapshot()
        elif turn % 50 == 30:
            world.restore(saved)
    assert len(set(compared)) > 10
    assert [pair for pair in compared if pair[0] != pair[1]] == []


def test_a_step_adds_up_only_the_entries_that_it_wrote(monkeypatch):
    shares, share = [], Moment.share
    monkeypatch.setattr(Moment, "share", lambda *args: shares.append(1) or share(*args))
    world, message = World(), Message("alice", 0, 0)
    watch = ClaimWatch(world)
    world.deploy("self", compile_source(source_of(LEAKY)), (1_000,), message)
    for number in range(200):
        world.call("self", "transfer", (f"holder{number}", 1), message)
    assert (watch.take(), len(shares)) == ([], 1 + 2 * 200)


def test_a_proof_assumes_only_the_invariants_near_it():
    verification = verified("""
        @invariant(lambda self: self.n != 7)
        @invariant(lambda self: self.n % 2 == 0)
        @invariant(lambda self: self.far < 5)
        class Twos(Contract):
            n: u64
            far: u64

            @entry
            def skip(self) -> None:
                self.n += 2

            @entry
            def roam(self, far: u64) -> None:
                self.far = far % 5
    """)
    [found] = (each for each in verification.verdicts if each.claim.text == "self.n != 7")
    assert (verification.score, found.assumptions) == (1, ("invariant self.n % 2 == 0",))
