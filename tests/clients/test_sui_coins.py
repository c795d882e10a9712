"""Both clients pay in coins on Sui, and find its events and failures across an upgrade."""

import pytest

from proofforge.cli import dispatch
from proofforge.compiler.build import pipeline
from proofforge.compiler.contract import types as t
from proofforge.harnesses.protocol import Call, CreateAsset, Deploy, Unavailable, Upgrade
from tests.clients import rigs
from tests.clients.drivers import PythonDriver, TypeScriptDriver, compile_typescript

V1 = """
from typing import Literal
from proofforge import *

class Swapped(Event):
    amount: u128

class Swap(Contract, upgradeable=True):
    usd: Asset
    chip = Issued(name="Chip", symbol="CHIP", decimals=0)
    rate: u128

    def __init__(self, usd: Asset, rate: u128) -> None:
        self.usd = usd
        self.rate = rate

    @entry
    def swap(self, chips: Paid[Literal["chip"]], accept: bool, cash: Paid[Literal["usd"]]) -> u128:
        assert accept, "Refused"
        self.chip.mint(caller(), self.rate * cash)
        emit(Swapped(cash))
        return self.chip.held()
"""
V2 = V1.replace("class Swap(", "class Noted(Event):\n    chips: u128\n\nclass Swap(").replace(
    "        return", "        emit(Noted(chips))\n        return"
)
NAMES = {"__init__": "initialize"}


@pytest.fixture(params=["python", "typescript"])
def drivers(request, tmp_path):
    """For each version, its build and its client."""
    language, made, old = request.param, [], None
    folder = tmp_path / "clients"
    for at, source in enumerate((V1, V2)):
        (path := tmp_path / f"v{at}.py").write_text(source.replace("class Swap(", f"class Swap{at}("))
        flags = ["--upgrade-from", str(tmp_path / "out" / "Swap0")] if old else []
        assert dispatch(["build", str(path), "-tsui", "-o", str(tmp_path / "out"), *flags]) == 0
        assert dispatch(["generate", str(path), "-tsui", "--lang", language, "-o", str(folder), *flags]) == 0
        old = pipeline.build(pipeline.load_contract(path), "sui", upgrade_from=old).artifact
        made.append(old)
    packages = sorted(each.name for each in folder.iterdir() if each.name.lower().startswith("swap"))
    if language == "python":
        return made, [PythonDriver(folder, each, f"Swap{at}", NAMES) for at, each in enumerate(packages)]
    compile_typescript(request, folder)
    node = request.getfixturevalue("node_driver")
    return made, [
        TypeScriptDriver(node, folder, each, f"Swap{at}", NAMES) for at, each in enumerate(packages)
    ]


def test_a_client_pays_and_outlives_an_upgrade(drivers):
    (v1, v2), (old, new) = drivers
    try:
        rig = rigs.Sui(v1)
    except Unavailable as missing:
        pytest.skip(str(missing))
    rig.tokens, rig.upgrades = [CreateAsset("dollar", (("deployer", 10),))], [Upgrade(v2)]
    rig.upload(Deploy(v1, ("dollar", 3)))
    rig.step = Call("")

    def swap(driver, chips, cash, accept=True):
        args = [driver.value(t.U128, chips, rig), accept, driver.value(t.U128, cash, rig)]
        return driver.send(rig, "swap", args, 0)

    def outcome(driver, held, **events):
        emitted = [driver.event(v2.interface.event(name), (value,), rig) for name, value in events.items()]
        return {"result": driver.value(t.U128, held, rig), "events": emitted}

    rate = old.value(t.U128, 3, rig)
    assert "not a coin's type" in old.send(rig, "__init__", ["0x2", rate], 0)["refused"]
    assert old.send(rig, "__init__", [rig.address("dollar"), rate], 0) == {"result": None, "events": []}
    assert "`usd`" in swap(old, 0, 4)["refused"]
    rig.assets = (("usd", rig.address("dollar")),)
    assert swap(old, 0, 4) == outcome(old, 0, Swapped=4)
    assert [swap(old, *each) for each in ((13, 0), (0, 2**64))] == [{"failure": "InsufficientFunds"}] * 2
    assert "list the ids of all its versions" in swap(new, 0, 0)["refused"]
    rig.upgrade(*rig.upgrades)
    assert swap(new, 5, 1) == outcome(new, 5, Swapped=1, Noted=5)
    assert swap(old, 2, 1) == outcome(old, 7, Swapped=1)
    assert swap(new, 0, 0, accept=False) == {"failure": "Refused"}
    rig.connection = lambda: ["0x5e11", rig.address("self")]
    assert swap(old, 0, 0) == {"failure": "WrongCodeVersion"}
