"""Builds contracts from text, with ProofForge or with solc, and puts them on a chain."""

from dataclasses import replace
from functools import cache
from pathlib import Path

import pytest

from proofforge.compiler.build import pipeline
from proofforge.harnesses.evm.chain import EvmChain
from proofforge.harnesses.evm.codec import selector
from proofforge.harnesses.evm.machine import Transaction
from proofforge.harnesses.evm.pyevm import PyEvmMachine
from proofforge.harnesses.evm.solc import compile_standard_json
from proofforge.harnesses.protocol import MAIN, Deploy, Unavailable
from tests.snippets import load

SCENARIOS = Path(__file__).parents[2] / "scenarios"
BAD_INPUT = selector("BadInput()")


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


def mutate(rng, data):
    """ABI-encoded data with a few changes, of the kinds that a decoder could overlook."""
    data = bytearray(data)
    for _ in range(rng.choice((1, 1, 1, 2, 3))):
        if len(data) < 32:
            break
        word = 32 * rng.randrange(len(data) // 32)
        match rng.randrange(6):
            case 0:
                data[rng.randrange(len(data))] ^= 1 << rng.randrange(8)
            case 1:
                data[word + 31] = rng.randrange(42)
            case 2:
                data[word + rng.randrange(8)] = rng.randrange(256)
            case 3:
                edge = rng.choice((0, 1, 32, 64, 2**16, 2**64, 2**255, 2**256 - 32, 2**256 - 1))
                data[word : word + 32] = edge.to_bytes(32)
            case 4:
                del data[-rng.choice((1, 31, 32, 33)) :]
            case _:
                data[word:word] = bytes(rng.choice((1, 32)))
    return bytes(data)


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


def answering(answer, like):
    """A contract that returns these bytes to every call, behind the interface of the artifact `like`."""

    def returning(data):
        # PUSH2 size, DUP1, PUSH1 11, PUSH0, CODECOPY, PUSH0, RETURN, STOP
        return bytes.fromhex(f"61{len(data):04x}80600b5f395ff300") + data

    return replace(like, files={like.primary: returning(returning(answer)).hex().encode()})
