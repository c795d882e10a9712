"""An upgrade's build, deployed as a new contract."""

import pytest

from proofforge.compiler.build import pipeline
from proofforge.harnesses.protocol import Call, Deploy, Unavailable, Upgrade
from proofforge.harnesses.registry import find_executor, open_executor
from tests.snippets import load

BOX = """
class Box(Contract, upgradeable=True):
    count: u64

    @migrate
    def grow(self) -> None:
        self.count += 10

    @entry
    def bump(self) -> u64:
        self.count += 1
        return self.count
"""


@pytest.mark.parametrize("target", ["evm", "cosmwasm", "solana"])
def test_without_an_initialiser_it_is_not_migrated_and_takes_its_successor(target):
    line = [pipeline.build(load(BOX), target).artifact]
    for _ in range(2):
        line.append(pipeline.build(load(BOX), target, upgrade_from=line[-1]).artifact)
    _, second, third = line
    try:
        executor = open_executor(find_executor(second.target))
    except Unavailable as missing:
        pytest.skip(str(missing))
    _, again, _, bumped = executor.run([Deploy(second), Upgrade(second), Upgrade(third), Call("bump")])
    assert (again.failure, bumped.returns) == ("WrongCodeVersion", 11)
