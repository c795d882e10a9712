"""The fuzzer is quiet on the product, repeatable, and finds, shrinks and blames a planted fault."""

import itertools
import re
import tomllib
from dataclasses import replace
from pathlib import Path
from random import Random

import pytest

from proofforge.cli import dispatch
from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.values import fits
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir import rewrite
from proofforge.compiler.passes import manager
from proofforge.compiler.reference import operators
from proofforge.testkit.fuzz.dice import Dice
from proofforge.testkit.fuzz.programs.contracts import random_contract, with_imports
from proofforge.testkit.fuzz.programs.schema import Flavour
from proofforge.testkit.fuzz.random_contracts import random_cases

TOKEN = Path(__file__).parents[2] / "scenarios" / "token" / "token.py"

FEATURES = r"""
    \bi8\b \bi256\b isqrt bit_length divmod abs\( sum\( any\( all\( zip\( default= range\(len Mode\(
    List\[List List\[Record List\[String f\d:.List e\d:.List Map.*List Map.*None Map\[tuple is.not.None
    \.append \.pop \.clear \.measure to_bytes from_bytes Hash\(\( \.encode
"""

TALLY = """\
class Tally(Contract):
    @view
    def total(self, items: List[i64, Literal[6]], skip: i64 | None) -> u8 | None:
        count = u8(1)
        for item in items:
            if item < 0 and skip is None:
                count += 1
        return None if count == 1 else count"""

OWNER = """\
class Owner(Contract):
    @entry
    def ids(self, who: Address) -> Hash:
        return keccak256(address_id(who), address_id(self_address()), address_id(caller()))"""


def fuzz(capsys, folder, *arguments):
    status = dispatch(["fuzz", *map(str, arguments), "--seed", "5", "-o", str(folder)])
    return status, capsys.readouterr().out


def plant_in_pass(monkeypatch, name, fault):
    def broken(module, run):
        return rewrite.with_bodies(run(module), lambda function: rewrite.expand(function.body, fault))

    passes = [
        replace(p, run=lambda m, p=p: broken(m, p.run)) if p.name == name else p for p in manager.PASSES
    ]
    monkeypatch.setattr(manager, "PASSES", tuple(passes))


def add_becomes_or(statement):
    match statement:
        case n.Assign(_, n.Binary(n.BinaryOp.ADD) as addition):
            return [replace(statement, value=replace(addition, op=n.BinaryOp.OR))]
    return [statement]


def test_a_seed_repeats_its_contracts_and_calls():
    def draw(seed):
        return [(c.source, c.steps) for _, c in itertools.islice(random_cases(list(Flavour), {}, seed), 4)]

    assert draw(1) == draw(1) != draw(2)


def test_the_generator_writes_every_feature():
    sources = [random_contract(Random(number), Flavour.PORTABLE) for number in range(200)]
    assert [each for each in FEATURES.split() if sum(bool(re.search(each, s)) for s in sources) < 3] == []


def test_arguments_fit_and_reach_their_edges():
    def draw(type_):
        drawer = Dice(Random(1)).drawer(type_)
        drawn = {drawer() for _ in range(900)}
        assert all(fits(type_, value) for value in drawn)
        return drawn

    assert {-128, -1, 0, 127} <= draw(t.SignedType(8))
    assert {0, 1, 19, 20} <= set(map(len, draw(t.BoundedListType(t.BOOL, 20))))
    assert draw(t.OptionalType(t.BOOL)) == {(), (False,), (True,)}


def test_random_contracts_agree_on_every_target(capsys, tmp_path):
    status, output = fuzz(capsys, tmp_path, "--examples", 20)
    assert status == 0, output
    for judge in (
        "CPython",
        *(f"{c} at -O{o}" for c in ("evm", "solana", "near", "cosmwasm", "aptos", "sui") for o in "01"),
    ):
        assert int(re.search(rf"{judge}.*: (\d+) compared", output)[1]) >= 10
    assert int(re.search(r"(\d+)% succeeded and touched state", output)[1]) > 60


def test_the_token_agrees_on_every_target(capsys, tmp_path):
    status, output = fuzz(capsys, tmp_path, TOKEN, "--examples", 3)
    assert (status, len(re.findall(r" at -O1 on .*: 3 compared", output))) == (0, 6), output
    assert "against its claims: 3 compared" in output


@pytest.mark.parametrize("subject", [(), (TOKEN,)], ids=["random contracts", "a file"])
def test_a_fault_in_a_pass_is_shrunk_blamed_and_replayed(capsys, tmp_path, monkeypatch, subject):
    with monkeypatch.context() as patch:
        plant_in_pass(patch, "stores", add_becomes_or)
        status, output = fuzz(capsys, tmp_path, *subject, "-t", "evm", "--examples", 25)
        assert status == 1 and "evm at -O1 on revm differs; at fault: the pass `stores`" in output
        assert "evm at -O0 on revm differs" not in output
        [replay] = tmp_path.glob("*.scenario.toml")
        document = tomllib.loads(replay.read_text())
        assert len(document["step"]) <= 4
        assert len((tmp_path / document["contract"]).read_text().splitlines()) <= 35
        assert dispatch(["run", str(replay), "-t", "evm"]) == 1
        assert dispatch(["run", str(replay), "-t", "evm", "-O0"]) == 0


def test_lists_and_optional_values_are_shrunk_and_replayed(capsys, tmp_path, monkeypatch):
    (contract := tmp_path / "tally.py").write_text(with_imports(TALLY))
    with monkeypatch.context() as patch:
        plant_in_pass(patch, "stores", add_becomes_or)
        status, output = fuzz(capsys, tmp_path / "found", contract, "-t", "evm", "--examples", 5)
        assert status == 1 and "at fault: the pass `stores`" in output
        [replay] = tmp_path.glob("found/*.scenario.toml")
        assert dispatch(["run", str(replay), "-t", "evm"]) == 1
    [step] = tomllib.loads(replay.read_text())["step"]
    assert step["args"]["skip"] == {} and step["args"]["items"] in (["-1"], ["0"])
    assert dispatch(["run", str(replay), "-t", "evm"]) == 0


def test_address_ids_are_compared_under_each_chains_own_addresses(capsys, tmp_path):
    (contract := tmp_path / "owner.py").write_text(with_imports(OWNER))
    status, output = fuzz(capsys, tmp_path, contract, "--examples", 1)
    assert (status, output.count(": 1 compared")) == (0, 6), output


def test_cpython_catches_a_fault_that_all_chains_would_share(capsys, tmp_path, monkeypatch):
    binary = operators.binary
    swapped = {n.BinaryOp.MIN: n.BinaryOp.MAX, n.BinaryOp.XOR: n.BinaryOp.OR}
    monkeypatch.setattr(operators, "binary", lambda op, *rest: binary(swapped.get(op, op), *rest))
    status, output = fuzz(capsys, tmp_path, "-t", "reference", "--examples", 25)
    assert status == 1 and "the reference against CPython differs" in output


def test_a_contract_that_no_chosen_target_builds_is_not_a_clean_run(capsys, tmp_path):
    closures = TOKEN.parents[1] / "closures" / "closures.py"
    assert fuzz(capsys, tmp_path, closures, "-t", "evm")[0] == 1
