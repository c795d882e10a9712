"""The corpus: its claims are proved, a planted fault in each is refuted, and no claim is compiled."""

import ast
import json
import shutil

import pytest

from proofforge.compiler.build import pipeline
from proofforge.compiler.build.verification import verify
from proofforge.compiler.claims.assurance import ASSURANCE_FILE
from proofforge.compiler.targets.registry import default_targets
from tests.verify.support import CORPUS, SOLVER_ALONE, counterexample, endings, grades

CLAIMS = ("invariant", "requires", "ensures", "succeeds", "effects", "cost")

# The text to replace, its replacement, and a claim that the fault breaks.
FAULTS = {
    "token": (
        "self.debit(src, amount)\n        self.balances[dst] += amount",
        "held = self.balances[dst]; self.debit(src, amount); self.balances[dst] = held + amount",
        ("Token", "total(self.balances) == self.supply"),
    ),
    "roles": (
        "self.require_running()\n",
        "\n",
        ("write", "old.members[Role.WRITER][caller()] and (not old.paused)"),
    ),
    "vesting": (
        "self.vested_by(block_time()) - self.claimed",
        "self.vested_by(block_time())",
        ("Vesting", "self.claimed <= self.granted"),
    ),
    "staking": (
        "self.total_staked -= amount",
        "self.total_staked -= min(amount, 1)",
        ("Staking", "total(self.positions, lambda position: position.staked) == self.total_staked"),
    ),
    "crowdfund": (
        "send(caller(), self.pledges[caller()])",
        "send(caller(), self.raised)",
        (
            "refund",
            "block_time() >= self.deadline and self.raised < self.goal and (self.pledges[caller()] > 0)",
        ),
    ),
    "pool": (
        "mul_div(after_fee, reserve_out, reserve_in * FEE_SCALE + after_fee)",
        "mul_div(after_fee, reserve_out, reserve_in * FEE_SCALE + after_fee) + 1",
        ("swap", "self.reserve_a * self.reserve_b >= old.reserve_a * old.reserve_b"),
    ),
    "share_vault": (
        "self.usd.held() - amount) if supply > 0 else amount",
        "self.usd.held() - amount) + 1 if supply > 0 else amount",
        ("ShareVault", "self.usd.held() >= self.share.supply()"),
    ),
    "token_pool": (
        "self.reserve_b -= paid.b",
        "pass",
        ("TokenPool", "self.b.held() == self.reserve_b + total(self.offers, lambda offer: offer.b)"),
    ),
    "governed_vault": (
        "self.deposits[caller()] -= amount",
        "pass",
        ("GovernedVault", "total(self.deposits) <= self.usd.held()"),
    ),
    "token_bridge": ("self.token.burn(amount)", "pass", ("AwayBridge", "self.token.held() == 0")),
}
FILES = {name: f"{name}.py" for name in FAULTS} | {
    "governed_vault": "vault_v1.py",
    "token_bridge": "away_bridge.py",
}
REPLAYED = sorted(FAULTS.keys() - {"token_bridge"})
"""A bridge's messages hold ids of addresses, which differ by chain."""


def planted(name, folder):
    old, new, _ = FAULTS[name]
    path = (
        shutil.copytree(CORPUS / name, folder / name, ignore=shutil.ignore_patterns("*.toml")) / FILES[name]
    )
    assert path.read_text().count(old) == 1
    path.write_text(path.read_text().replace(old, new))
    return path


def test_every_contract_with_claims_has_a_planted_fault():
    claiming = {
        p.parent.name for p in CORPUS.rglob("*.py") if any(f"@{each}(" in p.read_text() for each in CLAIMS)
    }
    assert claiming == FAULTS.keys()


@pytest.mark.parametrize("name", FAULTS)
def test_every_claim_is_proved(name):
    module = pipeline.load_contract(CORPUS / name / FILES[name])
    found = grades(module, verification := verify(module))
    assert FAULTS[name][2] in found
    assert (set(found.values()), verification.score) == ({"proved"}, 1)


@pytest.mark.parametrize("name", REPLAYED)
def test_a_planted_fault_is_refuted_by_calls_that_replay_on_every_chain(name, project, cli):
    answer = cli("verify", planted(name, project), "--json")
    [claim] = (c for c in json.loads(answer.out)["claims"] if (c["subject"], c["text"]) == FAULTS[name][2])
    assert (answer.status, claim["grade"]) == (1, "refuted")
    example = next(each["counterexample"] for each in claim["obligations"] if "counterexample" in each)
    replayed = cli("run", example["scenario"], "--strict", "--json")
    assert (len(replayed.runs), set(endings(replayed)) - {"rejected"}) == (len(default_targets()), {"claim"})
    assert ("rejected" in endings(replayed)) == (name == "crowdfund")
    shutil.copy(CORPUS / name / FILES[name], project / name)
    assert endings(cli("run", example["scenario"], "-t", "reference", "--json")) == ["passed"]


@pytest.mark.parametrize("name", ["token", "roles", "vesting"])
def test_the_solver_finds_those_calls_without_random_runs(name, tmp_path):
    verdicts = verify(pipeline.load_contract(planted(name, tmp_path)), SOLVER_ALONE).verdicts
    [verdict] = (each for each in verdicts if getattr(each.claim, "text", "") == FAULTS[name][2][1])
    shortest = {
        "token": ["__init__", "transfer"],
        "roles": ["__init__", "grant", "grant", "pause", "write"],
        "vesting": ["__init__", "claim", "claim"],
    }
    assert sorted(step.function for step in counterexample(verdict).steps) == sorted(shortest[name])


def without_claims(source):
    """Comments take their place, so that no other line moves."""
    lines = source.splitlines(keepends=True)
    for node in ast.walk(ast.parse(source)):
        for call in getattr(node, "decorator_list", ()):
            if isinstance(call, ast.Call) and call.func.id in CLAIMS:
                lines[call.lineno - 1 : call.end_lineno] = ["#\n"] * (call.end_lineno - call.lineno + 1)
    return "".join(lines)


@pytest.mark.parametrize("name", FAULTS)
def test_claims_change_no_compiled_byte(name, tmp_path):
    for path in (CORPUS / name).glob("*.py"):
        (tmp_path / path.name).write_text(without_claims(path.read_text()))
    claiming, bare = (pipeline.load_contract(folder / FILES[name]) for folder in (CORPUS / name, tmp_path))
    assert (bool(claiming.claims), bare.claims) == (True, ())
    for target in default_targets():
        if name == "crowdfund" and target.short_name not in ("evm", "cosmwasm"):
            continue  # The others cannot pay.
        for optimize in (False, True):
            ours, theirs = (pipeline.build(each, target, {}, optimize).artifact for each in (claiming, bare))
            assert {**ours.files, ASSURANCE_FILE: None} == {**theirs.files, ASSURANCE_FILE: None}
            assert (ours.metadata, ours.details) == (theirs.metadata, theirs.details)


def test_a_bridge_that_keeps_what_it_should_burn_is_refuted(tmp_path):
    module = pipeline.load_contract(planted("token_bridge", tmp_path))
    assert grades(module, verify(module))[FAULTS["token_bridge"][2]] == "refuted"
