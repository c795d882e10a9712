"""Lean's kernel accepts true obligations, and nothing that z3 would not call valid."""

import json
from pathlib import Path
from random import Random

import pytest
import z3

from proofforge.cli import dispatch
from proofforge.compiler.claims.assurance import STANDARD_AXIOMS
from proofforge.compiler.claims.certification import certified
from proofforge.compiler.claims.kernel import certify
from proofforge.compiler.claims.kernel.restatement import restate
from tests.verify.support import verified

x, y, z = z3.Ints("x y z")
p, q = z3.Bools("p q")
balance = z3.Function("balances[]", z3.IntSort(), z3.IntSort())
present = z3.Function("balances[]", z3.IntSort(), z3.BoolSort())

TRUE = [
    z3.BoolVal(True),
    z3.Implies(z3.And(x >= y, y >= 0, z > 5), x - y <= x),
    z3.Not(z3.And(x + y < 2**256, y >= 0, x >= 2**256)),
    z3.Implies(x == y, balance(x) == balance(y)),
    z3.Implies(z3.Or(present(x), balance(x) == 0), z3.If(present(x), balance(x), 0) == balance(x)),
    z3.And(z3.IntVal(-7) / 2 == -4, z3.IntVal(-7) % -2 == 1),
    x * (y + z) == x * y + z * x,
    z3.Xor(p, q) == z3.Not(p == q),
    z3.Implies(z3.Distinct(x, y, z), x != z),
    z3.Int("theorem\n#exit «") + 1 > z3.Int("theorem\n#exit «"),
]
FALSE = [
    z3.BoolVal(False),
    z3.Implies(x >= y, x - y <= x),
    balance(x) == balance(y),
    x / 0 == 0,  # True in Lean, where division by zero has a value.
    z3.Implies(y == 0, x % y == x),
    z3.Int("a b") == z3.Int("a_b"),
]
BEYOND = [z3.ForAll(x, x + 1 > x), z3.BitVec("bits", 8) & 0 == 0, z3.Real("r") * 0 == 0]


@pytest.mark.usefixtures("toolchain")
def test_only_true_goals_are_certified():
    certificates = certify([*FALSE, *TRUE, *BEYOND, *TRUE[:2]])
    expected = [False] * len(FALSE) + [True] * len(TRUE) + [False] * len(BEYOND) + [True] * 2
    assert [each is not None for each in certificates] == expected
    assert all(STANDARD_AXIOMS.issuperset(each.axioms) for each in certificates if each)


def random_number(rng, depth):
    if not depth:
        return z3.IntVal(rng.randint(-9, 9))
    a, b = random_number(rng, depth - 1), random_number(rng, depth - 1)
    divisor = rng.choice((-3, 2, 5))
    choice = z3.If(random_claim(rng, depth - 1), a, b)
    return rng.choice((a + b, a - b, a * b, -a, a / divisor, a % divisor, choice))


def random_claim(rng, depth):
    a, b = random_number(rng, depth), random_number(rng, depth)
    if not depth or rng.random() < 0.4:
        return rng.choice((a < b, a <= b, a > b, a >= b, a == b, a != b))
    c, d = random_claim(rng, depth - 1), random_claim(rng, depth - 1)
    return rng.choice(
        (z3.And(c, d), z3.Or(c, d), z3.Implies(c, d), z3.Xor(c, d), z3.Not(c), c == d, z3.If(a < b, c, d))
    )


def test_lean_gives_each_operator_the_meaning_that_z3_does(run_lean, tmp_path):
    rng = Random(7)
    claims = [random_claim(rng, 1) for _ in range(60)]
    claims += [(term := random_number(rng, 2)) == z3.simplify(term) for _ in range(30)]
    texts = [(restate([], claim), z3.is_true(z3.simplify(claim))) for claim in claims]
    closed = [f"#guard decide ({text}) == {str(truth).lower()}\n" for text, truth in texts if "∀" not in text]
    assert len(closed) > 80
    (tmp_path / "Closed.lean").write_text("".join(closed), encoding="utf-8")
    assert run_lean(tmp_path / "Closed.lean") == ""


def test_a_shared_term_is_written_once():
    doubled = x
    for _ in range(200):
        doubled = doubled + doubled
    assert len(restate([], doubled >= x)) < 50_000


@pytest.mark.usefixtures("toolchain")
def test_the_tokens_arithmetic_is_kernel_checked(capsys):
    token = Path(__file__).parents[2] / "scenarios" / "token" / "token.py"
    assert dispatch(["verify", str(token), "--kernel", "lean", "--json"]) == 0
    claims = json.loads(capsys.readouterr().out)["claims"]
    grades = [each["grade"] for each in claims if each["kind"] in ("invariant", "ensures", "succeeds")]
    assert grades == ["kernel-checked"] * 9


@pytest.mark.usefixtures("toolchain")
def test_the_kernel_certifies_only_what_outlasts_a_payee_s_callbacks():
    text = """
        class Jar(Contract):
            visits: u64

            @entry
            @ensures(lambda self, old: self.visits == old.visits + 1)
            @ensures(lambda self, old: self.visits > old.visits)
            def take(self) -> None:
                self.visits += 1
                send(caller(), 1)

            @entry(payable=True)
            def fill(self) -> None: ...
    """
    assert [each.grade for each in certified(verified(text)).verdicts] == ["unknown", "kernel-checked"]
