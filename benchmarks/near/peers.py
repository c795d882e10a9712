"""Builds the near-sdk contracts as `cargo near build` would: its profile, its flag, then `wasm-opt -O`."""

import shutil
from pathlib import Path

from proofforge.harnesses import tools
from proofforge.harnesses.tools.recipes import run_installer

TRIPLE = "wasm32-unknown-unknown"
SETUP = (
    f"The near-sdk peers need Rust 1.95 or later with the {TRIPLE} target, and binaryen, on PATH:\n"
    f"  micromamba create -p DIR -c conda-forge rust rust-std-{TRIPLE} binaryen"
)


def build_peers() -> dict[str, bytes]:
    """Each contract's Wasm, by its name. Raises `InstallFailed`. Later builds reuse cargo's work."""
    folder = tools.cache_root() / "benchmarks" / "near-sdk"
    sources = Path(__file__).with_name("near_sdk")
    shutil.copytree(sources, folder, dirs_exist_ok=True, ignore=shutil.ignore_patterns("target"))
    build = ["cargo", "build", "--release", "--examples", "--target", TRIPLE, "--target-dir", "target"]
    run_installer(build, folder, {"RUSTFLAGS": "--cfg near"})
    features = ["--enable-bulk-memory", "--enable-sign-ext", "--enable-nontrapping-float-to-int"]
    built = {}
    for source in sorted((sources / "src").glob("*.rs")):
        if source.stem != "lib":
            plain = folder / "target" / TRIPLE / "release" / "examples" / f"{source.stem}.wasm"
            optimised = folder / plain.name
            if not optimised.exists() or optimised.stat().st_mtime < plain.stat().st_mtime:
                run_installer(["wasm-opt", "-O", *features, str(plain), "-o", str(optimised)], folder)
            built[source.stem] = optimised.read_bytes()
    return built
