"""Builds the Pinocchio twins, and runs each in the place of our program.

Solana's platform tools are in no registry, so upstream Rust and LLVM build them.
"""

import shutil
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from proofforge.harnesses import tools
from proofforge.harnesses.protocol import Call, Deploy, Step
from proofforge.harnesses.tools import sbpf
from proofforge.harnesses.tools.recipes import run_installer

SOURCES = Path(__file__).with_name("pinocchio")


def build_twins() -> dict[str, bytes]:
    """Each program, by its contract's name. Raises `InstallFailed`. Later builds reuse cargo's work."""
    folder = tools.cache_root() / "benchmarks" / "pinocchio"
    toolchain = folder / "toolchain"
    if not (complete := toolchain / "complete").exists():
        shutil.rmtree(toolchain, ignore_errors=True)
        toolchain.mkdir(parents=True)
        sbpf.install_toolchain(toolchain)
        complete.touch()
    shutil.copytree(SOURCES, folder / "source", dirs_exist_ok=True, ignore=shutil.ignore_patterns("target"))
    run_installer([*sbpf.BUILD, "--examples"], folder / "source", sbpf.environment(toolchain))
    built = sbpf.products(toolchain) / "examples"
    return {each.stem: (built / f"lib{each.stem}.so").read_bytes() for each in SOURCES.glob("programs/*.rs")}


def has_twin(name: str, step: Step) -> bool:
    source = (SOURCES / "programs" / f"{name}.rs").read_text(encoding="utf-8")
    return not isinstance(step, Call) or f'"global:{step.method}"' in source


def on_twin(steps: Sequence[Step], twin: bytes) -> list[Step]:
    """The same steps, with the same IDL, program id and so PDAs."""
    deploy, *calls = steps
    assert isinstance(deploy, Deploy)
    artifact = replace(deploy.artifact, files={**deploy.artifact.files, deploy.artifact.primary: twin})
    return [replace(deploy, artifact=artifact), *calls]
