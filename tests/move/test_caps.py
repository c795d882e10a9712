"""A run that the chain's caps would stop does not pass, and no size of source is given as that of code."""

import json
from dataclasses import replace

import pytest

from proofforge.cli import dispatch
from proofforge.harnesses.move.packages import sources_of
from proofforge.harnesses.protocol import Call, Deploy
from tests.move.kit import APTOS, BANK, SUI, build, edited, executor, on_both
from tests.snippets import _IMPORTS

HEAVY = """
class Heavy(Contract):
    calls: u64
    small: Map[u64, u64]
    large: Map[u64, Bytes[Literal[16000]]]

    @entry
    def spin(self, rounds: u64) -> None:
        self.calls += 1
        for at in bounded(rounds, 1_000_000):
            pass

    @view
    def ponder(self, rounds: u64) -> u64:
        for at in bounded(rounds, 1_000_000):
            pass
        return self.calls

    @entry
    def fill(self, start: u64, count: u64) -> None:
        for at in bounded(count, 4_000):
            self.small[start + at] = 1

    @entry
    def hoard(self, data: Bytes[Literal[16000]], count: u64) -> None:
        for at in bounded(count, 600):
            self.large[at] = data
"""


def heavy():
    chain = executor(APTOS).start()
    assert chain.deploy(Deploy(build(HEAVY, APTOS, optimize=False))).fault is None
    return chain


@pytest.mark.parametrize("method", ["spin", "ponder"])
def test_aptos_stops_a_long_loop(method):
    """A round is nine instructions of 220 to 854 each, and Aptos allows 920,000,000."""
    chain = heavy()
    assert chain.call(Call(method, (100_000,))).fault is None
    assert "execution gas" in chain.call(Call(method, (500_000,))).fault
    assert chain.call(Call("ponder", (0,))).returns == (method == "spin")


def test_aptos_charges_execution_for_each_entry_that_is_loaded():
    """An absent entry costs 302,385, so 3,043 are too many. A present one costs 920,881, so 1,000 are."""
    chain = heavy()
    assert "execution gas" in chain.call(Call("fill", (0, 3_043))).fault
    assert chain.call(Call("fill", (0, 1_000))).fault is None
    assert "execution gas" in chain.call(Call("fill", (0, 1_000))).fault
    assert chain.call(Call("fill", (0, 700))).fault is None


def test_aptos_caps_the_state_that_one_call_creates():
    """The greatest fee pays for 5,000,000 bytes, and for an entry as for 1,000."""
    chain = heavy()
    assert "storage fee" in chain.call(Call("hoard", (bytes(16_000), 295))).fault
    assert chain.call(Call("hoard", (bytes(16_000), 290))).fault is None


def padded(target, size):
    """With constants that bring the bytecode to about `size` bytes."""
    bank = build(BANK, target)
    [plain] = executor(target).run([Deploy(bank)])
    each = (size - plain.code_bytes) // 2 - 30
    constants = "".join(f'public fun f{at}(): vector<u8> {{ b"{str(at) * each}" }}\n' for at in range(2))
    return edited(bank, "    fun init", f"{constants}    fun init", 1)


@pytest.mark.parametrize(("target", "limit"), [(APTOS, 65_536), (SUI, 102_400)])
def test_bytecode_must_leave_room_for_what_is_published_with_it(target, limit):
    [outcome] = executor(target).run([Deploy(padded(target, limit - 50))])
    assert f"{limit:,}" in outcome.fault
    [outcome] = executor(target).run([Deploy(padded(target, limit - 1_200))])
    assert (outcome.fault, limit - 1_300 < outcome.code_bytes < limit) == (None, True)


def test_sui_limits_the_fields_that_a_module_selects():
    fields = "".join(f"    f{at}: u8\n" for at in range(30))
    structs = "".join(f"class S{at}(Struct):\n{fields}" for at in range(17))
    views = "".join(
        f"    @view\n    def v{at}(self, s: S{at}) -> S{at}:\n        return s.copy()\n" for at in range(17)
    )
    [outcome] = executor(SUI).run([Deploy(build(f"{structs}class Wide(Contract):\n{views}", SUI))])
    # Those of the structs, and the state's id, from which the version hangs.
    assert "511 fields that the code selects, and Sui allows 500" in outcome.fault


def test_what_sui_s_verifier_refuses_is_a_fault_though_its_tests_would_run():
    artifact = edited(build(BANK, SUI), "    fun init(", "    entry fun init(")
    assert "cannot be published" in executor(SUI).run([Deploy(artifact)])[0].fault


@on_both
def test_only_bytecode_is_counted_as_code(target, tmp_path, capsys):
    artifact = build(BANK, target)
    source_bytes = sum(map(len, sources_of(artifact).values()))
    assert (artifact.code_bytes, artifact.manifest()["codeBytes"]) == (None, None)
    assert replace(artifact, metadata={**artifact.metadata, "codeBytes": source_bytes}).code_bytes is None

    (tmp_path / "bank.py").write_text(_IMPORTS + BANK)
    assert dispatch(["build", str(tmp_path / "bank.py"), "-t", target, "-o", str(tmp_path / "out")]) == 0
    assert "bytes of code" not in capsys.readouterr().out

    running = executor(target)
    modules = (
        running.compiler.compile(sources_of(artifact), "bank", bytes(range(32)))
        if target == APTOS
        else running.toolchain.bytecode(sources_of(artifact), "bank")
    )
    (scenario := tmp_path / "bank.scenario.toml").write_text(
        'contract = "bank.py"\n[[step]]\ncall = "pay"\nargs = [1]\nreturns = 1\n'
    )
    assert dispatch(["run", str(scenario), "-t", target, "--json"]) == 0
    [run] = [r for r in json.loads(capsys.readouterr().out)["scenarios"][0]["runs"] if r["target"] == target]
    assert run["codeBytes"] == sum(map(len, modules))
    assert any("gas" in each["subject"] for each in run["unchecked"]) == (target == SUI)
