"""Our routines beside those of solady and OpenZeppelin, which are installed from npm on first use."""

import posixpath
import re
import sys
from collections.abc import Iterator
from dataclasses import replace
from statistics import geometric_mean

from benchmarks.evm.compilers import HERE, OURS, SOLC_SETTINGS, solc_contracts
from benchmarks.evm.meter import MeteredMachine, Reading
from benchmarks.subjects import ROUTINES, load_subject
from benchmarks.tables import header, row
from proofforge.compiler.build import pipeline
from proofforge.compiler.ir.module import Module
from proofforge.harnesses.evm.chain import EvmChain, bytecode
from proofforge.harnesses.protocol import MAIN, Call, Deploy
from proofforge.harnesses.tools import store
from proofforge.harnesses.tools.recipes import NpmArchive
from proofforge.harnesses.tools.tool import Tool

SOLADY = "solady"
PEERS = (SOLADY, "OpenZeppelin", "Solidity")
BUILT_INS = ("square_root", "square_root_128", "bit_length", "scale", "scale_up")
PACKAGES = (
    NpmArchive(
        "solady",
        "0.1.26",
        "sha512-dhGr/ptJFdea/1KE6xgqgwEdbMhUiSfRc6A+jLeltPe16zyt9qtED3PElIBVRnzEmUO5aZTjKVAr6SlqXBBcIw==",
    ),
    NpmArchive(
        "@openzeppelin/contracts",
        "5.7.0",
        "sha512-IL2AZpI+7THMzt1u6Cxmc1zLwVnudtUGvrqXQ/HnbLKfQ/8dIWMMQPDwPIjRQzNrlAo4cxZaCGRB/XvwPo9ILA==",
    ),
)
_IMPORT = re.compile(r'^import [^;]*"([^"]+)";', re.MULTILINE)


def sources_of(peer: str, folder: str = "routines") -> dict[str, str]:
    """The peer's own file and all that it imports."""
    folders = {
        each.package: store.install(Tool(each.package.strip("@").partition("/")[0], "A peer", each))
        for each in PACKAGES
    }
    sources = {peer: (HERE / folder / f"{peer.lower()}.sol").read_text(encoding="utf-8")}
    for importer in (pending := [peer]):
        for path in _IMPORT.findall(sources[importer]):
            if path.startswith("."):
                path = posixpath.normpath(posixpath.join(posixpath.dirname(importer), path))
            if path not in sources:
                package = next((name for name in folders if path.startswith(name)), None)
                file = (
                    folders[package] / path.removeprefix(f"{package}/") if package else HERE / folder / path
                )
                sources[path] = file.read_text("utf-8")
                pending.append(path)
    return sources


def alone(module: Module, method: str) -> Module:
    """Each peer's routine is a contract of its own too, so that all pay for the same dispatch."""
    others = {entry.name for entry in module.entrypoints} - {method}
    return replace(module, functions=tuple(f for f in module.functions if f.name not in others))


def measure() -> Iterator[tuple[str, dict[str, Reading]]]:
    """For each call, the cheapest build of everyone who has the routine. All give the expected result."""
    built = {
        peer: [solc_contracts(sources, peer, *setting) for setting in SOLC_SETTINGS]
        for peer, sources in zip(PEERS, map(sources_of, PEERS), strict=True)
    }
    for subject in map(load_subject, ROUTINES):
        for step, expected in zip(subject.script.steps, subject.reference, strict=True):
            if not isinstance(step, Call):
                continue
            ours = pipeline.build(alone(subject.contracts[MAIN].module, step.method), "evm").artifact
            name = step.method.title().replace("_", "")
            entrants = [(peer, each[name]) for peer in PEERS for each in built[peer] if name in each]
            best: dict[str, Reading] = {}
            for entrant, code in ((OURS, bytecode(ours)), *entrants):
                chain = EvmChain(machine := MeteredMachine())
                chain.deploy(Deploy(replace(ours, files={ours.primary: code.hex().encode()}, metadata={})))
                if (found := chain.call(step).returns) != expected.returns:
                    sys.exit(f"{entrant}'s `{step.method}` gives {found}, and not {expected.returns}")
                if entrant not in best or machine.readings[-1].gas < best[entrant].gas:
                    best[entrant] = machine.readings[-1]
            yield step.method, best


def routine_table() -> Iterator[str]:
    yield header("routine", OURS, *PEERS, "to solady", "whole transaction", "to solady")
    ratios: dict[bool, list[tuple[float, float]]] = {True: [], False: []}
    for method, best in measure():
        ours, shares = best[OURS], ("", "")
        if solady := best.get(SOLADY):
            ratio = ours.gas / solady.gas, ours.transaction / solady.transaction
            ratios[method in BUILT_INS].append(ratio)
            shares = f"{ratio[0]:.2f}", f"{ratio[1]:.3f}"
        peers = (best[peer].gas if peer in best else "" for peer in PEERS)
        yield row(f"`{method}`", ours.gas, *peers, shares[0], ours.transaction, shares[1])
    for built_in, title in ((True, "built-ins"), (False, "plain loops")):
        execution, whole = map(geometric_mean, zip(*ratios[built_in], strict=True))
        yield row(
            f"{title}, geometric mean", *[""] * (len(PEERS) + 1), f"{execution:.2f}", "", f"{whole:.3f}"
        )
