"""Builds contracts from text, with ProofForge or with solc, and puts them on a chain."""

import tempfile
import textwrap
from dataclasses import replace
from functools import cache
from pathlib import Path

import pytest

from proofforge.compiler import pipeline
from proofforge.harnesses.evm.chain import EvmChain, Transaction
from proofforge.harnesses.evm.pyevm import PyEvmMachine
from proofforge.harnesses.evm.solc import compile_standard_json
from proofforge.harnesses.protocol import MAIN, Deploy, Unavailable

SCENARIOS = Path(__file__).parents[2] / "scenarios"
_PRELUDE = """
from enum import Enum, auto
from typing import Literal

from proofforge import (
    Address, Array, Bytes, Contract, Event, Hash, Indexed, Interface, Map, String, Struct, attached_value,
    bounded, caller, emit, entry, keccak256, mul_div, mul_div_up, send, sha256, to_u256, u8, u16, u32, u64,
    u128, u256, view,
)
"""


@cache
def load(source):
    text = textwrap.dedent(source)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "contract.py"
        path.write_text(text if "from proofforge" in text else _PRELUDE + text, encoding="utf-8")
        return pipeline.load_contract(path)


@cache
def build(source, optimize=True, assembler="builtin"):
    try:
        return pipeline.build(load(source), "evm", {"evm.assembler": assembler}, optimize)
    except Unavailable as missing:
        pytest.skip(str(missing))


def deployed(source, *args, machine=PyEvmMachine, **options):
    chain = EvmChain(machine())
    deploy(chain, MAIN, build(source, **options).artifact, *args)
    return chain


def deploy(chain, name, artifact, *args):
    outcome = chain.deploy(Deploy(artifact, args, name=name))
    assert (outcome.failure, outcome.fault) == (None, None)


def send_raw(chain, data, value=0, to=MAIN):
    return chain.machine.transact(
        Transaction(chain.book.address("alice"), chain.book.address(to), data, value)
    )


@cache
def solidity(source):
    """solc's output for each contract in the source."""
    wanted = ["abi", "evm.bytecode.object", "storageLayout"]
    request = {
        "language": "Solidity",
        "sources": {"test.sol": {"content": source}},
        "settings": {"evmVersion": "prague", "outputSelection": {"*": {"*": wanted}}},
    }
    try:
        reply = compile_standard_json(request)
    except Unavailable as missing:
        pytest.skip(str(missing))
    assert "contracts" in reply, reply["errors"]
    return reply["contracts"]["test.sol"]


def solidity_artifact(source, name, like):
    """solc's code for contract `name`, behind the interface of the ProofForge contract `like`."""
    artifact = build(like).artifact
    code = solidity(source)[name]["evm"]["bytecode"]["object"]
    return replace(artifact, files={artifact.primary: code.encode()})
