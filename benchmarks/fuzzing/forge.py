"""Installs forge, and sets up projects for it."""

import shlex
import shutil
import subprocess
import sys
from collections.abc import Mapping
from pathlib import Path

import tomli_w

from proofforge.harnesses import tools
from proofforge.harnesses.tools.recipes import NpmPackages

VERSION = "1.7.1"
SOURCES = Path(__file__).with_name("solidity")


def install() -> Path:
    """From npm, once. Returns the program."""
    folder = tools.cache_root() / "benchmarks" / f"forge-{VERSION}"
    if not (complete := folder / "complete").exists():
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        NpmPackages((f"@foundry-rs/forge@{VERSION}",)).fill(folder, folder)
        complete.touch()
    program = next(folder.glob("node_modules/@foundry-rs/forge-*/bin/forge"))
    program.chmod(0o755)
    return program


def project(folder: Path, sources: Mapping[str, str], invariant: Mapping[str, object]) -> list[str]:
    """Builds the sources there, so that no compiling is measured. Returns the command that fuzzes them."""
    for name in ("test", "found"):
        (folder / name).mkdir(parents=True)
    for name, text in sources.items():
        (folder / "test" / name).write_text(text, encoding="utf-8")
    solc = folder / "solc"
    program = shlex.join([sys.executable, str(Path(__file__).with_name("solc.py"))])
    solc.write_text(f'#!/bin/sh\nexec {program} "$@"\n', encoding="utf-8")
    solc.chmod(0o755)
    settings = {
        "solc": str(solc),
        "offline": True,
        "optimizer": True,
        "fs_permissions": [{"access": "read-write", "path": "found"}],
        "invariant": dict(invariant),
    }
    (folder / "foundry.toml").write_text(tomli_w.dumps({"profile": {"default": settings}}), encoding="utf-8")
    forge = str(install())
    subprocess.run([forge, "build"], cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return [forge, "test", "--threads", "1", "--fuzz-seed", "1"]
