"""A write that no view reads is found, laid on its step, and shown in every report and by the fuzzer."""

from dataclasses import replace

import pytest

from proofforge.cli import dispatch
from proofforge.compiler.ir import nodes as n
from tests.fuzz.test_fuzzer import plant_in_pass

METER = """
from proofforge import Contract, entry, u8


class Meter(Contract):
    stage: u8

    @entry
    def wait(self) -> u8:
        return 1

    @entry
    def open(self) -> None:
        self.stage = 2
"""


def stores_three(statement):
    if isinstance(statement, n.Store) and statement.place.root.name == "stage":
        return [replace(statement, value=replace(statement.value, value=3))]
    return [statement]


@pytest.fixture
def meter(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    plant_in_pass(monkeypatch, "stores", stores_three)
    (tmp_path / "meter.py").write_text(METER)
    return tmp_path


def test_every_report_names_the_step_and_the_variable(meter, capsys):
    steps = "".join(f'[[step]]\ncall = "{call}"\n' for call in ("wait", "open", "wait", "wait", "wait"))
    (meter / "meter.scenario.toml").write_text(f'contract = "meter.py"\n{steps}')
    assert dispatch(["run", "meter.scenario.toml", "-t", "near"]) == 1
    texts = [capsys.readouterr().out]
    assert dispatch(["report", "meter.scenario.toml", "-t", "near", "-o", "out"]) == 1
    texts += (path.read_text() for path in (meter / "out").glob("[!.]*"))
    assert len(texts) == 5
    for text in texts:
        assert "step 2, open() by deployer, differs from the reference in" in text
        assert "stage = 2" in text
        assert "stage = 3" in text


def test_the_fuzzer_finds_it_and_blames_the_pass(meter, capsys):
    assert dispatch(["fuzz", "meter.py", "-t", "near", "--seed", "1", "--examples", "5"]) == 1
    said = capsys.readouterr().out
    assert "at fault: the pass `stores`" in said
    assert "expected: stage = 2\n  actual:   stage = 3" in said
