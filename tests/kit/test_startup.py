"""What the plugin and a first test with the fixture must not import, since a user would wait for it."""

import os
import subprocess
import sys

import pytest

NEVER = ("z3", "jinja2", "typer", "rich", "web3", "py_ecc", "proofforge.reports", "proofforge.testkit.ports")
NOT_BY_THE_PLUGIN = (*NEVER, "pydantic", "proofforge.compiler.ir", "proofforge.harnesses")
OFF_THE_EVM = ("eth", "eth_keys", "eth_utils")
NOT_ON = {
    "evm": (*NEVER, "wasmtime", "solders"),
    "near": (*NEVER, *OFF_THE_EVM, "solders", "Crypto"),
    "cosmwasm": (*NEVER, "eth", "solders"),
    "solana": (*NEVER, *OFF_THE_EVM, "wasmtime"),
}
COUNTER = """
from proofforge import Contract, entry, u64

class Counter(Contract):
    count: u64

    @entry
    def bump(self) -> None:
        self.count += 1
"""
NOTE_IMPORTS = """
import atexit, os, sys
atexit.register(lambda: open(f"{os.getpid()}.modules", "w").write(" ".join(sys.modules)))
"""


def imported_by(folder, test, *options):
    """By pytest and by every process that it starts."""
    for name, text in ("counter.py", COUNTER), ("test_one.py", test), ("sitecustomize.py", NOTE_IMPORTS):
        (folder / name).write_text(text)
    environment = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTHONPATH": str(folder)}
    command = [sys.executable, "-m", "pytest", "-p", "proofforge.pytest_plugin", "test_one.py", *options]
    subprocess.run(command, cwd=folder, env=environment, check=True)
    return {name for path in folder.glob("*.modules") for name in path.read_text().split()}


def test_the_plugin_alone_imports_next_to_nothing(tmp_path):
    imported = imported_by(tmp_path, "def test_nothing(): pass")
    assert "proofforge.pytest_plugin" in imported
    assert imported & set(NOT_BY_THE_PLUGIN) == set()


@pytest.mark.parametrize("target", NOT_ON)
def test_a_first_test_imports_only_what_its_target_needs(tmp_path, target):
    imported = imported_by(tmp_path, "def test(chain): chain.deploy('counter.py').bump()", "--target", target)
    assert f"proofforge.harnesses.{target}" in imported
    assert imported & set(NOT_ON[target]) == set()


def test_a_deferred_precompile_is_py_evms_own():
    """It doubles (1, 2) on y^2 = x^3 + 3 as the tangent rule does, at Istanbul's price."""
    program = """
from proofforge.harnesses.evm.machine import Transaction
from proofforge.harnesses.evm.pyevm import PyEvmMachine
from proofforge.harnesses.protocol import Clock
point = (1).to_bytes(32) + (2).to_bytes(32)
call = Transaction(sender=b"a" * 20, to=(6).to_bytes(20), data=2 * point, clock=Clock())
computation = PyEvmMachine().execute(call)
print(computation.output.hex(), computation.get_gas_used())
"""
    prime = 21888242871839275222246405745257275088696311157297823662689037894645226208583
    slope = 3 * pow(4, -1, prime)
    x = (slope * slope - 2) % prime
    doubled = x.to_bytes(32) + ((slope * (1 - x) - 2) % prime).to_bytes(32)
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == f"{doubled.hex()} 150\n"
