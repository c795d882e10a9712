"""The plan, the refusals that only the EVM makes, and that a build depends on nothing but its source."""

import os
import subprocess
import sys

import pytest

from proofforge.compiler.build import pipeline
from proofforge.compiler.contract import records
from proofforge.compiler.contract.diagnostics import Refusal
from proofforge.harnesses.evm.codec import selector
from tests.evm.kit import SCENARIOS, build, deployed, send_raw

TOKEN = """
class Transfer(Event):
    src: Indexed[Address]
    dst: Indexed[Address]
    amount: u256

class Token(Contract):
    paused: bool
    owner: Address
    balances: Map[Address, u256]

    @entry
    def transfer(self, to: Address, amount: u256) -> bool:
        self.balances[caller()] -= amount
        self.balances[to] += amount
        emit(Transfer(caller(), to, amount))
        return True

    @view(name="balanceOf")
    def balance_of(self, who: Address) -> u256:
        return self.balances[who]

    @view
    def share(self, amount: u256) -> u256:
        return mul_div(amount, amount, 3)
"""


def test_the_plan_has_the_selectors_and_topic_of_erc20():
    plan = build(TOKEN).output.plan
    assert [(e.selector, e.longest_calldata) for e in plan.entrypoints[:2]] == [
        (0xA9059CBB, 68),
        (0x70A08231, 36),
    ]
    assert plan.events["Transfer"].topic == 0xDDF252AD1BE2C89B69C2B068FC378DAA952BA7F163C4A11628F55A4DF523B3EF
    assert [(v.position.slot, v.position.shift) for v in plan.storage.values()] == [(0, 0), (0, 8), (1, 0)]
    assert records.encode(plan)["entrypoints"][0]["signature"] == "transfer(address,uint256)"


def test_only_the_routines_in_use_are_linked():
    assert set(build(TOKEN).output.plan.helpers) == {"wide_divide", "panic", "revert_with"}


def test_each_entry_is_hashed_and_read_once():
    yul = build(TOKEN).artifact.files["contract.yul"].decode()
    transfer = yul.split("function entry.transfer")[1].split("function")[0]
    assert [transfer.count(f"{name}(") for name in ("keccak256", "sload", "sstore")] == [2, 2, 2]


def test_the_source_map_points_at_each_entrypoints_code():
    built = build(TOKEN)
    code = bytes.fromhex(built.artifact.files["contract.bin-runtime"].decode())
    places = {entry.function: entry.position for entry in built.output.source_map if entry.end is None}
    assert set(places) == {"transfer", "balance_of", "share"}
    assert all(bytes.fromhex("600435") in code[position : position + 4] for position in places.values())


@pytest.mark.parametrize(
    ("name", "data"),
    [
        ("Plain", selector("Plain()")),
        *(
            (
                text,
                selector("Error(string)") + (32).to_bytes(32) + len(raw).to_bytes(32) + raw.ljust(32, b"\0"),
            )
            for text in ("Panic", "two words", "été")
            for raw in [text.encode()]
        ),
    ],
)
def test_a_failure_is_a_custom_error_where_solidity_could_declare_it(name, data):
    source = f"class Fails(Contract):\n    @view\n    def go(self) -> None:\n        assert False, {name!r}\n"
    assert send_raw(deployed(source), selector("go()")).output == data


def refusal(source):
    with pytest.raises(Refusal) as caught:
        build(source)
    [diagnostic] = caught.value.diagnostics
    assert diagnostic.span.line > 0
    return diagnostic


COLLIDING = ("f8491", "f130736")


def test_two_methods_with_one_selector_are_refused():
    methods = "".join(f"    @view\n    def {name}(self) -> None:\n        pass\n" for name in COLLIDING)
    diagnostic = refusal("class Clash(Contract):\n" + methods)
    assert diagnostic.subject == "limit.names"
    assert all(name in diagnostic.message for name in COLLIDING)


def test_two_failures_with_one_selector_are_refused():
    checks = "".join(f"        assert x != {at}, '{name}'\n" for at, name in enumerate(COLLIDING))
    assert (
        refusal("class Clash(Contract):\n    @view\n    def go(self, x: u8) -> None:\n" + checks).subject
        == "limit.names"
    )


def test_a_deployment_that_no_transaction_could_carry_is_refused():
    source = """
    class Big(Contract):
        def __init__(self, table: Array[u8, Literal[1600]]) -> None:
            pass
    """
    assert refusal(source).subject == "limit.initcode"


def test_code_over_the_chains_limit_is_refused():
    text = "abcde" * 2400
    method = '    @view\n    def {}(self) -> String[Literal[12000]]:\n        return "{}"\n'
    source = "class Big(Contract):\n" + method.format("one", text) + method.format("two", text)
    assert "24576" in refusal(source).message.replace(",", "")


def test_the_bytes_do_not_depend_on_pythons_hash_seed():
    paths = [SCENARIOS / name / f"{name}.py" for name in ("crowded_frames", "aggregates", "relay")]
    script = (
        "import pathlib, sys\nfrom proofforge.compiler.build import pipeline\nfor path in sys.argv[1:]:\n"
        "    module = pipeline.load_contract(pathlib.Path(path))\n"
        "    sys.stdout.buffer.write(pipeline.build(module, 'evm').artifact.code)"
    )
    elsewhere = subprocess.run(
        [sys.executable, "-c", script, *paths],
        env={**os.environ, "PYTHONHASHSEED": "77"},
        capture_output=True,
        check=True,
    )
    here = (pipeline.build(pipeline.load_contract(path), "evm").artifact.code for path in paths)
    assert elsewhere.stdout == b"".join(here)
