"""What a user waits for under pytest, as the CPU time of all its processes."""

import os
import resource
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from benchmarks.tables import header, row

TARGETS = ("evm", "solana", "near", "cosmwasm", "aptos", "sui")
FURTHER_TESTS = 10
REPEATS = 3

_TOKEN = Path(__file__).parents[1] / "contracts" / "token.py"
_TEST = """
def test_{0}(chain):
    token = chain.deploy("coin.py")
    token.mint("alice", 100 + {0})
    token.connect("alice").transfer("bob", 30)
    with chain.fails("Insufficient"):
        token.connect("bob").transfer("alice", 31)
    assert token.balance_of("bob") == 30
"""
_STEP = '[[step]]\ncall = "{0}"\nargs = ["alice", 1]\n'


@contextmanager
def _project(files: dict[str, str]) -> Iterator[Path]:
    with tempfile.TemporaryDirectory() as folder:
        shutil.copy(_TOKEN, Path(folder, "coin.py"))
        for name, text in files.items():
            Path(folder, name).write_text(text)
        yield Path(folder)


def _least_seconds(folder: Path, commands: Sequence[Sequence[str]]) -> list[float]:
    """The commands take turns, so that a busy moment does not fall on one of them alone."""
    # Without cached bytecode, each run would be mostly Python's compiler.
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}

    def seconds(arguments: Sequence[str]) -> float:
        before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        # near-kit's plugin, from the `nodes` extra, would double an empty run and flatter the ratio.
        command = [sys.executable, "-m", "pytest", "-q", "-p", "no:near", *arguments]
        subprocess.run(command, cwd=folder, env=environment, check=True, stdout=subprocess.DEVNULL)
        return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before

    return list(map(min, zip(*([*map(seconds, commands)] for _ in range(REPEATS)), strict=True)))


def fixture_table() -> Iterator[str]:
    files = {
        "test_empty.py": "def test_nothing(): pass",
        "test_first.py": _TEST.format(0),
        "test_more.py": "".join(map(_TEST.format, range(1 + FURTHER_TESTS))),
    }
    commands = [["test_empty.py"], *(["test_first.py", f"--target={each}"] for each in TARGETS)]
    commands += (["test_more.py", f"--target={each}"] for each in ("evm", "sui"))
    with _project(files) as folder:
        empty, *firsts, more_evm, more_sui = _least_seconds(folder, commands)
    yield header("pytest run", "CPU seconds", "times an empty run")
    yield row("one empty test", f"{empty:.2f}", "")
    for target, first in zip(TARGETS, firsts, strict=True):
        yield row(f"a first test on {target}", f"{first:.2f}", f"{first / empty:.1f}")
    evm, sui = (more_evm - firsts[0]) / FURTHER_TESTS, (more_sui - firsts[-1]) / FURTHER_TESTS
    yield f"\nEach further test: {evm:.3f} s on evm, {sui:.3f} s on sui ({sui / evm:.1f} times)."


def sui_growth_table(sizes: Sequence[int] = (200, 400, 800)) -> Iterator[str]:
    pair = _STEP.format("mint") + _STEP.format("transfer") + 'fails = "Insufficient"\n'
    files = {f"s{size}.scenario.toml": 'contract = "coin.py"\n' + pair * (size // 2) for size in sizes}
    with _project(files) as folder:
        times = _least_seconds(folder, [[name, "--target=sui"] for name in files])
    yield header("steps on Sui, of which every other fails", "CPU seconds")
    for size, seconds in zip(sizes, times, strict=True):
        yield row(size, f"{seconds:.1f}")
