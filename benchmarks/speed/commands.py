"""Whole commands as a user runs them: wall-clock time, and the memory of all their processes together."""

import contextlib
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import psutil

ROOT = Path(__file__).parents[2]
FOUR = ("evm", "solana", "near", "aptos")


@dataclass(frozen=True)
class Measured:
    seconds: float
    megabytes: list[float]
    output: str


def measure(*arguments: str) -> Measured:
    with tempfile.TemporaryFile("w+") as log:
        start = time.perf_counter()
        process = psutil.Popen([sys.executable, "-m", *arguments], cwd=ROOT, stdout=log, stderr=log)
        samples = []
        while process.poll() is None:
            with contextlib.suppress(psutil.Error):
                samples.append(sum(p.memory_info().rss for p in (process, *process.children(True))) / 1e6)
            with contextlib.suppress(psutil.TimeoutExpired):
                process.wait(0.25)
        seconds = time.perf_counter() - start
        log.seek(0)
        if process.returncode:
            raise subprocess.SubprocessError(f"{' '.join(arguments)} failed:\n{log.read()[-3000:]}")
        return Measured(seconds, samples, log.read())


def command_table() -> Iterator[str]:
    yield "| command | seconds | peak MB |\n|---|--:|--:|"
    four = [f"--target={name}" for name in FOUR]
    for title, arguments in {
        "`proofforge --help`": ["proofforge", "--help"],
        "the token's scenario on EVM, Solana, NEAR and Aptos": [
            "proofforge",
            "run",
            "scenarios/token",
            *four,
        ],
        "the same on all six": ["proofforge", "run", "scenarios/token"],
        "`pytest -k scenario -n 2` on those four": ["pytest", "-k", "scenario", "-n", "2", *four],
        "the same on all six ": ["pytest", "-k", "scenario", "-n", "2"],
    }.items():
        run = measure(*arguments)
        yield f"| {title.strip()} | {run.seconds:.2f} | {max(run.megabytes, default=0):.0f} |"
