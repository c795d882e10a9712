"""The recipe for a Solana program that is built from registries alone.

Solana's platform tools are in no registry. So upstream Rust builds `core` for BPF, and sbpf-linker links.
"""

import shutil
from dataclasses import dataclass
from pathlib import Path
from typing import ClassVar, Final

from proofforge.harnesses.tools.recipes import install_from_conda, run_installer, source_key

_LINKER_VERSION: Final = "0.1.9"
"""It loads the LLVM of the Rust that is installed, and later versions need a newer one than Rust 1.95 has."""
_TARGET: Final = "bpfel-unknown-none"
_FLAGS: Final = (
    "-Crelocation-model=static",
    "-Clink-arg=--llvm-args=-bpf-stack-size=4096",
    "-Clink-arg=--cpu-features=+allows-misaligned-mem-access",
)
BUILD: Final = ("cargo", "build", "--quiet", "--release", f"--target={_TARGET}", "-Zbuild-std=core")


def install_toolchain(toolchain: Path) -> None:
    """Puts the source of `core` and the linker in an empty folder."""
    version = run_installer(["rustc", "--version"], toolchain).split()[1]
    install_from_conda([f"rust-src=={version}"], toolchain / "rust-src")
    install = ["cargo", "install", "--quiet", "--debug", "--locked", "--root", str(toolchain)]
    quickly = {"CARGO_PROFILE_DEV_DEBUG": "false", "CARGO_INCREMENTAL": "0"}
    run_installer([*install, f"sbpf-linker@{_LINKER_VERSION}"], toolchain, quickly)


def environment(toolchain: Path) -> dict[str, str]:
    """What `BUILD` needs."""
    return {
        "RUSTC_BOOTSTRAP": "1",
        "__CARGO_TESTS_ONLY_SRC_ROOT": str(toolchain / "rust-src/lib/rustlib/src/rust/library"),
        "CARGO_ENCODED_RUSTFLAGS": "\x1f".join([f"-Clinker={toolchain / 'bin/sbpf-linker'}", *_FLAGS]),
        "CARGO_TARGET_DIR": str(toolchain / "target"),
    }


def products(toolchain: Path) -> Path:
    return toolchain / "target" / _TARGET / "release"


@dataclass(frozen=True)
class SbpfBuild:
    """The program and its `idl.json`, and `faulty.so`, which is the same with the feature `fault`."""

    program: ClassVar[str] = "cargo"
    source: Path
    name: str

    @property
    def key(self) -> str:
        return source_key(self.source)

    def fill(self, folder: Path, scratch: Path) -> None:
        install_toolchain(scratch)
        source = Path(shutil.copytree(self.source, scratch / "source"))
        for name, features in ((self.name, ""), ("faulty", "fault")):
            run_installer([*BUILD, f"--features={features}"], source, environment(scratch))
            shutil.copyfile(products(scratch) / f"lib{self.name}.so", folder / f"{name}.so")
        shutil.copyfile(source / "idl.json", folder / "idl.json")
