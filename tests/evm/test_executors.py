"""Both VMs step, restore snapshots, and report a broken artifact as a fault."""

from dataclasses import replace

import pytest

from proofforge.harnesses.protocol import MAIN, Call, Clock, Deploy, Emitted
from proofforge.harnesses.registry import find_executor, open_executor
from tests.evm.kit import build

TALLY = """
class Added(Event):
    who: Indexed[Address]
    total: u8

class Tally(Contract):
    total: u8

    def __init__(self, start: u8) -> None:
        assert start < 100, "too high!"
        self.total = start

    @entry
    def add(self, amount: u8) -> u8:
        self.total += amount
        emit(Added(caller(), self.total))
        return self.total
"""


@pytest.fixture(params=["py-evm", "revm"])
def executor(request):
    return open_executor(find_executor("evm", request.param))


def test_snapshots_restore_in_any_order_and_any_number_of_times(executor):
    chain = executor.start()
    chain.deploy(Deploy(build(TALLY).artifact, (1,)))
    first = chain.snapshot()
    assert chain.call(Call("add", (10,), "bob")).events == (Emitted("Added", ("bob", 11), MAIN),)
    assert chain.call(Call("add", (250,), clock=Clock(2_000_000_000, 101))).failure == "Overflow"
    second = chain.snapshot()
    totals = []
    for snapshot in (first, second, second, first):
        chain.restore(snapshot)
        totals.append(chain.call(Call("add", (2,))).returns)
    assert totals == [3, 13, 13, 3]


def test_a_failed_deployment_ends_the_run(executor):
    [outcome] = executor.run([Deploy(build(TALLY).artifact, (100,)), Call("add", (1,))])
    assert outcome.failure == "too high!"


def deploying(runtime):
    return f"60{len(runtime) // 2:02x}8060095f395ff3{runtime}".encode()


@pytest.mark.parametrize(
    ("code", "fault"),
    [
        (b"not hex", "is not bytecode"),
        (deploying("fe"), "Invalid"),
        (deploying("5f56"), "Jump"),
        (deploying("5f5f1952"), "OutOfGas"),
        (deploying("5f5ffd"), "reverted with no data"),
        (deploying("60045ffd"), "reverted with unknown data 0x00000000"),
        (deploying("00"), "is no (uint8)"),
        (deploying("6101005f5260205ff3"), "is no (uint8)"),
        (deploying("60405ff3"), "not the canonical encoding"),
        (deploying("5f5f5fa160205ff3"), "has no event"),
    ],
)
def test_a_broken_artifact_is_a_fault_and_never_a_failure(executor, code, fault):
    artifact = build(TALLY).artifact
    outcome = executor.run(
        [Deploy(replace(artifact, files={artifact.primary: code}), (1,)), Call("add", (1,))]
    )[-1]
    assert outcome.failure is None
    assert fault in outcome.fault
