"""Every seeded fault is caught, and every backend has enough of them."""

import pkgutil
import sys

import pytest

from proofforge.compiler.build import pipeline
from proofforge.compiler.targets.registry import find_target
from proofforge.harnesses.protocol import Unavailable
from proofforge.harnesses.registry import find_executor
from proofforge.testkit.running.execution import Execution
from tests.faults import runner
from tests.faults.runner import CHAINS, faults_of, hunt
from tests.faults.seeding import PACKAGE, Fault, seeded

SEEDED = [pytest.param(chain, f, id=f"{chain}-{f.name}") for chain in CHAINS for f in faults_of(chain)]


@pytest.mark.parametrize("chain", CHAINS)
def test_at_least_fifteen_faults_are_seeded(chain):
    assert len({(fault.file, fault.old, fault.new) for fault in faults_of(chain)}) >= 15


@pytest.mark.parametrize(("chain", "fault"), SEEDED)
def test_the_fault_is_caught(chain, fault):
    try:
        Execution(find_executor(find_target(chain).id)).version()
    except Unavailable as error:
        pytest.skip(str(error))
    found = hunt(chain, fault)
    assert found.result == "caught", found.detail
    if fault.likely == "unread_state":  # Its calls give nothing back, so only storage can show the fault.
        assert found.detail.startswith("unread_state") and found.detail.endswith("in `state`"), found.detail


@pytest.mark.parametrize(
    ("old", "new", "result"),
    [
        ("def generate(", "def  generate(", "missed"),
        ("def generate(", "def renamed(", "invalid"),
        ("text that is not there", "", "invalid"),
    ],
)
def test_a_patch_that_changes_no_trace_earns_no_credit(monkeypatch, old, new, result):
    monkeypatch.setattr(runner, "CORPUS", {"counter": runner.CORPUS["counter"]})
    assert hunt("near", Fault("harmless", "wasm/chains/near.py", old, new)).result == result


@pytest.mark.parametrize("chain", CHAINS)
def test_the_genuine_backend_reads_its_own_files_after_a_fault(chain):
    module = pipeline.load_contract(runner.BUILT_IN_CORPUS / "token" / "token.py")
    before, fault = pipeline.build(module, chain).artifact.files, faults_of(chain)[0]
    with seeded(fault):
        pkgutil.resolve_name(find_target(chain).backend)
    for name in [name for name in sys.modules if name.startswith(PACKAGE)]:
        for value in vars(sys.modules[name]).values():
            if hasattr(value, "cache_clear"):
                value.cache_clear()
    assert pipeline.build(module, chain).artifact.files == before
