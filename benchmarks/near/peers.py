"""Builds the near-sdk contracts as `cargo near build` would: its profile, its flag, then `wasm-opt -O`."""

import os
import shutil
from pathlib import Path

from proofforge.harnesses import tools
from proofforge.harnesses.tools.recipes import install_from_conda, run_installer
from proofforge.harnesses.tools.wasm_contracts import RUST, TRIPLE

TOOLCHAIN = (*RUST, "binaryen")


def install_toolchain() -> Path:
    """From conda-forge, once. Returns the folder of its programs."""
    prefix = tools.cache_root() / "benchmarks" / "-".join(TOOLCHAIN).replace("==", "-")
    if not (complete := prefix / "complete").exists():
        shutil.rmtree(prefix, ignore_errors=True)
        prefix.parent.mkdir(parents=True, exist_ok=True)
        install_from_conda(TOOLCHAIN, prefix)
        complete.touch()
    return prefix / "bin"


def build_peers() -> dict[str, bytes]:
    """Each contract's Wasm, by its name. Raises `InstallFailed`. Later builds reuse cargo's work."""
    folder = tools.cache_root() / "benchmarks" / "near-sdk"
    sources = Path(__file__).with_name("near_sdk")
    shutil.copytree(sources, folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("target"))
    programs = install_toolchain()
    build = [
        str(programs / "cargo"),
        "build",
        "--release",
        "--examples",
        "--target",
        TRIPLE,
        "--target-dir",
        "target",
    ]
    search_path = f"{programs}{os.pathsep}{os.environ['PATH']}"
    run_installer(build, folder, {"RUSTFLAGS": "--cfg near", "PATH": search_path})
    examples = folder / "target" / TRIPLE / "release" / "examples"
    names = sorted(source.stem for source in (sources / "src").glob("*.rs") if source.stem != "lib")
    return {name: _optimised(examples / f"{name}.wasm", folder / f"{name}.wasm") for name in names}


def build_standard_token() -> bytes:
    """NEP-141 from `near-contract-standards`. Raises `ToolMissing`."""
    plain = tools.require(tools.tool_named("near-sdk-contracts")) / "token.wasm"
    return _optimised(plain, tools.cache_root() / "benchmarks" / "nep141.wasm")


def _optimised(plain: Path, kept: Path) -> bytes:
    wasm_opt = str(install_toolchain() / "wasm-opt")
    features = ["--enable-bulk-memory", "--enable-sign-ext", "--enable-nontrapping-float-to-int"]
    if not kept.exists() or kept.stat().st_mtime < plain.stat().st_mtime:
        run_installer([wasm_opt, "-O", *features, str(plain), "-o", str(kept)], kept.parent)
    return kept.read_bytes()
