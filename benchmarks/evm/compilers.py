"""Each compiler as a function from a benchmark's name to the code that deploys it."""

import gc
import time
from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

import vyper
from vyper.compiler.settings import OptimizationLevel, Settings

from benchmarks.subjects import CONTRACTS
from proofforge.compiler.build import pipeline
from proofforge.harnesses.evm.chain import bytecode
from proofforge.harnesses.evm.solc import compile_standard_json

HERE = Path(__file__).parent
OURS, SOLC, VYPER, VENOM = "ProofForge", "solc", "Vyper", "Vyper Venom"
SOLC_SETTINGS = tuple((via_ir, runs) for via_ir in (True, False) for runs in (1, 200, 2**32 - 1))
"""Each call and each size is taken from the one that does it best."""


def with_proofforge(name: str) -> bytes:
    return bytecode(pipeline.build(pipeline.load_contract(CONTRACTS / f"{name}.py"), "evm").artifact)


def solc_contracts(sources: Mapping[str, str], name: str, via_ir: bool, runs: int) -> dict[str, bytes]:
    """The code that deploys each contract of the source `name`."""
    settings = {
        "viaIR": via_ir,
        "optimizer": {"enabled": True, "runs": runs},
        "evmVersion": "prague",
        "metadata": {"appendCBOR": False},
        "outputSelection": {name: {"*": ["evm.bytecode.object"]}},
    }
    contents = {path: {"content": text} for path, text in sources.items()}
    reply = compile_standard_json({"language": "Solidity", "sources": contents, "settings": settings})
    if "contracts" not in reply:
        raise ValueError("\n".join(error["formattedMessage"] for error in reply["errors"]))
    built = reply["contracts"][name]
    return {contract: bytes.fromhex(built[contract]["evm"]["bytecode"]["object"]) for contract in built}


def with_solc(name: str, via_ir: bool = True, runs: int = 200) -> bytes:
    source = (HERE / "solidity" / f"{name}.sol").read_text(encoding="utf-8")
    return solc_contracts({name: source}, name, via_ir, runs)[name.title()]


def with_vyper(name: str, venom: bool) -> bytes:
    source = (HERE / "vyper" / f"{name}.vy").read_text(encoding="utf-8")
    settings = Settings(optimize=OptimizationLevel.GAS, evm_version="prague", experimental_codegen=venom)
    output = vyper.compile_code(source, settings=settings, no_bytecode_metadata=True)
    return bytes.fromhex(output["bytecode"][2:])


COMPILERS: dict[str, Callable[[str], bytes]] = {
    OURS: with_proofforge,
    SOLC: with_solc,
    VYPER: partial(with_vyper, venom=False),
    VENOM: partial(with_vyper, venom=True),
}


def builds(compiler: str, name: str) -> list[bytes]:
    """One for each setting that is worth trying."""
    if compiler == SOLC:
        return [with_solc(name, *setting) for setting in SOLC_SETTINGS]
    return [COMPILERS[compiler](name)]


def compile_seconds(compiler: str, name: str, runs: int) -> float:
    """The best of several runs, from source to bytes. solc, in another process, gets the wall clock."""
    clock = time.perf_counter if compiler == SOLC else time.process_time
    times = []
    for _ in range(runs):
        gc.collect()
        start = clock()
        COMPILERS[compiler](name)
        times.append(clock() - start)
    return min(times)
