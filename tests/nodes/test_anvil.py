"""The real anvil: the whole corpus, and what sets a node apart from an embedded VM."""

import os
import signal
from dataclasses import replace

import pytest

from proofforge.harnesses.evm.pyevm import PyEvmExecutor
from proofforge.harnesses.protocol import Call, Clock, Deploy, ExecutorCrash, Inapplicable
from proofforge.testkit.scenario import name_of
from proofforge.testkit.scenario.bind import read_header
from proofforge.testkit.scenario.load import find_scenarios, load_scenario
from tests.nodes.running import CORPUS, assert_passes, is_running, prepared

BUILT_FOR_EVM = [
    name_of(case.path)
    for case in map(load_scenario, find_scenarios([CORPUS]))
    if "evm" not in read_header(case)[1]
]


@pytest.fixture
def anvil(node):
    return node("anvil")


@pytest.mark.parametrize("name", BUILT_FOR_EVM)
def test_the_corpus(anvil, name):
    _, steps = prepared(name, "evm")
    if any(
        "env.height" in step.artifact.metadata["capabilities"] for step in steps if isinstance(step, Deploy)
    ):
        with pytest.raises(Inapplicable, match="block height of anvil cannot be set"):
            anvil.run(steps)
    else:
        assert_passes(anvil, name, "evm")


def test_gas_is_that_of_py_evm(anvil):
    _, steps = prepared("counter", "evm")
    assert [each.cost for each in anvil.run(steps)] == [each.cost for each in PyEvmExecutor().run(steps)]


def test_two_open_chains_share_nothing(anvil):
    deploy = prepared("counter", "evm")[1][0]
    first, second = anvil.start(), anvil.start()
    first.deploy(deploy), second.deploy(deploy)
    first.call(Call("increment"))
    assert [chain.call(Call("get")).returns for chain in (first, second)] == [1, 0]


def test_a_foreign_contract_runs_until_the_height_moves(anvil):
    deploy = prepared("counter", "evm")[1][0]
    chain = anvil.start()
    chain.deploy(replace(deploy, artifact=replace(deploy.artifact, metadata={})))
    assert chain.call(Call("get", clock=Clock(time=2_000_000_000))).returns == 0
    with pytest.raises(Inapplicable, match="the scenario moves it"):
        chain.call(Call("get", clock=Clock(height=101)))


def test_an_address_that_is_not_known_yet_is_never_guessed(anvil):
    token = prepared("token", "evm")[1][0]
    chain = anvil.start()
    chain.deploy(token)
    chain.call(Call("transfer", ("later", 1), caller=token.caller))
    with pytest.raises(Inapplicable, match="`later` was used as an address"):
        chain.deploy(replace(token, name="later"))


def test_a_node_that_dies_fails_one_run_with_its_log(anvil):
    deploy = prepared("counter", "evm")[1][0]
    chain = anvil.start()
    chain.deploy(deploy)
    os.kill(anvil.node.host._node.pid, signal.SIGKILL)
    with pytest.raises(ExecutorCrash, match=r"(?s)the log of anvil ends:.*Contract created"):
        chain.call(Call("get"))
    with pytest.raises(ExecutorCrash, match="this chain was lost"):
        chain.call(Call("get"))
    assert_passes(anvil, "counter", "evm")


def test_each_pytest_worker_has_a_node_of_its_own(anvil, pytester, monkeypatch):
    # pytester moves HOME, and the cache of tools with it.
    monkeypatch.setenv("PATH", str(anvil.node.host._program.parent), prepend=os.pathsep)
    pytester.makepyfile(
        f"""
        import os, pathlib, psutil, pytest

        @pytest.mark.targets("evm")
        def test_counts(chain):
            counter = chain.deploy({str(CORPUS / "counter" / "counter.py")!r})
            counter.increment()
            assert counter.get() == 1
            [node] = (p for p in psutil.Process().children(recursive=True) if p.name() == "anvil")
            pathlib.Path(os.environ["PYTEST_XDIST_WORKER"]).write_text(str(node.pid))
        """
    )
    run = pytester.runpytest_subprocess(
        "-p", "no:near", "--executor", "anvil", "--dist", "each", "--tx", "2*popen"
    )
    run.assert_outcomes(passed=2)
    nodes = {int((pytester.path / worker).read_text()) for worker in ("gw0", "gw1")}
    assert len(nodes) == 2
    assert not any(map(is_running, nodes))
