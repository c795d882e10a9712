"""The formulas mean what the reference interpreter does, and the comparison notices when they do not."""

import inspect
import sys
import textwrap
from functools import partial
from pathlib import Path
from random import Random

import pytest

from proofforge.compiler.build import pipeline
from proofforge.compiler.claims import subject
from proofforge.compiler.claims.symbolic import arithmetic, execution, paths, symbols, texts, values
from proofforge.compiler.claims.symbolic.conditions import Reading
from proofforge.compiler.claims.symbolic.execution import Execution
from proofforge.compiler.claims.symbolic.totals import Totals
from proofforge.testkit.fuzz.programs.schema import Flavour
from tests.verify.differential import (
    check_module,
    check_random_contracts,
    check_random_modules,
    check_scenarios,
)
from tests.verify.support import CORPUS
from tests.verify.test_random_claims import check_claims, check_random_claims


def contracts(flavour):
    return partial(check_random_contracts, flavour, 0, 60, with_solver=False)


def corners():
    return check_module(pipeline.load_contract(Path(__file__).with_name("corners.py")), seed=0)


def signed_total():
    return check_claims(["total(old.m, lambda v: v - 3) < a"], Random(0))


def scenario(name):
    return partial(check_scenarios, [CORPUS / name / f"{name}.scenario.toml"], 0, False)


PORTABLE = contracts(Flavour.PORTABLE)
CLAIMS = partial(check_random_claims, 0, 100)

# What must notice the fault; the function, with what holds it; the text to replace, and its replacement.
FAULTS = {
    "no overflow": (PORTABLE, arithmetic, "fitted", "number < 1 << bits_of(type_)", "True"),
    "no underflow": (corners, arithmetic, "binary", "(a >= b, f.OVERFLOW)", ""),
    "rounding down": (corners, arithmetic, "mul_div", "- 1 if round_up", "- 1 if False"),
    "a range too tight": (PORTABLE, symbols, "in_range", "term, type_.max)", "term, type_.max - 1)"),
    "keys never alias": (PORTABLE, values.Stored, "_look_up", "merged(hit,", "merged(False,"),
    "del leaves the key": (PORTABLE, values, "with_item", "(False, zero", "(True, zero"),
    "an index too far": (PORTABLE, paths.Path, "_position", "< length", "<= length"),
    "a round too few": (corners, Execution, "_loop", "count <= index", "count <= index + 1"),
    "continue breaks": (corners, Execution, "_statement", "statement, n.Break)", "statement, n.Node)"),
    "a slice too long": (corners, texts, "sliced", "at < size", "at <= size"),
    "a summary keeps state": (corners, Execution, "_forget_state", "self.subject.written_by(block)", "()"),
    "a summary keeps locals": (corners, Execution, "_summarise_loop", "elif var and", "elif False and"),
    "no ledger": (contracts(Flavour.VALUE), subject, "_lowered", "lower_payments(source)", "source"),
    "peers never fail": (corners, Execution, "_ask", "path.require(given,", "path.require(True,"),
    "calling oneself": (corners, Execution, "_statement", "(address), SELF)", "(address), -1)"),
    "pop takes the first": (corners, execution, "_pop", "table.get(length - 1)", "table.get(0)"),
    "captures come last": (
        corners,
        Execution,
        "_statement",
        "captures + path.atoms(args)",
        "path.atoms(args) + captures",
    ),
    "recursion too deep": (scenario("recursion"), Execution, "call", "_DEPTH, f.", "_DEPTH + 1, f."),
    "a negative divisor rounds up": (corners, arithmetic, "_signed", "floor_quotient", "quotient"),
    "a sign is lost": (corners, arithmetic, "converted", "if loses_sign", "if False"),
    "a list is never full": (
        scenario("bounded_lists"),
        execution,
        "_append",
        "length < most",
        "length <= most",
    ),
    "bytes in the wrong order": (scenario("byte_building"), texts, "_digits", "if piece.little", "if True"),
    "no signature is bad": (
        scenario("signatures"),
        paths.Path,
        "expression",
        "signer > crypt",
        "signer >= crypt",
    ),
    "a fold goes past the length": (CLAIMS, Reading, "_fold", "at < length, decides", "decides"),
    "a total keeps old shares": (CLAIMS, Totals, "total", "- share(before.get(key))", ""),
    "every total is unsigned": (signed_total, Totals, "bound", "if each.never_negative", "if True"),
    "equal keys count twice": (CLAIMS, Totals, "_of_keys_read", "keys[:at]", "()"),
    "claims never raise": (CLAIMS, Reading, "holds", "logic.both(defined, value)", "value"),
}


@pytest.mark.parametrize("flavour", Flavour, ids=lambda each: each.name)
def test_random_contracts_do_what_their_formulas_say(flavour):
    tally = check_random_contracts(flavour, seed=0, count=5)
    assert min(tally["calls that succeed alike"], 20 * tally["calls that fail alike"]) >= 150
    assert tally["questions to z3"] >= 15
    assert tally["questions that z3 gave up on"] == tally["calls without a formula"] == 0
    assert bool(tally["payments"]) == (flavour is Flavour.VALUE)
    assert bool(tally["answers of peers"]) == (flavour is Flavour.PEERS)


def test_random_modules_do_what_their_formulas_say():
    assert check_random_modules(seed=0, count=8)["calls that succeed alike"] >= 100


def test_the_corners_that_catch_seeded_faults_pass_without_one():
    assert corners()["summaries"] == 1
    assert signed_total().total() == 8


@pytest.mark.parametrize(
    "name", ["relay", "payments", "closures", "naturals", "perpetual", "batch_payout", "bridge_inbox"]
)
def test_scenarios_do_what_their_formulas_say(name):
    assert scenario(name)()["calls that succeed alike"] >= 20


@pytest.mark.parametrize("name", FAULTS)
def test_a_fault_seeded_in_the_encoder_is_noticed(name, monkeypatch):
    check, owner, function, right, wrong = FAULTS[name]
    original, seeded = getattr(owner, function), {}
    source = textwrap.dedent(inspect.getsource(original))
    assert source.count(right) == 1
    future = "from __future__ import annotations\n"
    exec(future + source.replace(right, wrong), vars(sys.modules[original.__module__]), seeded)
    monkeypatch.setattr(owner, function, seeded[function])
    with pytest.raises(AssertionError):
        check()
