"""`python -m benchmarks.fuzzing`. Every figure is CPU time of a whole command, start-up included."""

import argparse
import contextlib
import json
import re
import resource
import subprocess
import sys
import tempfile
from collections.abc import Callable, Iterator
from pathlib import Path

import psutil

from benchmarks.fuzzing import forge, mazes
from benchmarks.tables import header, row

TOKEN = Path(__file__).parents[2] / "scenarios" / "token" / "token.py"
FUZZ = (sys.executable, "-m", "proofforge", "fuzz", "--seed", "1")
LOG = "output.txt"


def timed(command: list[str], folder: Path) -> tuple[float, str]:
    def spent() -> float:
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = spent()
    output = subprocess.run(command, cwd=folder, check=True, capture_output=True, text=True).stdout
    return spent() - before, output


def token_table(folder: Path) -> Iterator[str]:
    yield header("the token", "calls", "CPU seconds", "calls a second")
    sources = {name: (forge.SOURCES / name).read_text() for name in ("Token.sol", "TokenTest.sol")}
    for mode, settings in (("at random", {}), ("guided by coverage", {"corpus_dir": "corpus"})):
        command = forge.project(folder / mode.split()[0], sources, {"runs": 256, "depth": 500, **settings})
        seconds, output = timed(command, folder / mode.split()[0])
        counted = re.search(r"calls: (\d+)", output)
        assert counted, output
        yield _rate(f"forge {forge.VERSION}, {mode}", int(counted[1]), seconds)
    seconds, output = timed([*FUZZ, str(TOKEN), "-t", "evm", "--json"], folder)
    [result] = json.loads(output)["fuzzing"]
    yield _rate("`proofforge fuzz -t evm`, on its own engine", result["search"]["calls"], seconds)
    yield _rate("and in the same run, on revm", result["calls"], seconds)


def _rate(title: str, calls: int, seconds: float) -> str:
    return row(title, calls, f"{seconds:.1f}", int(calls / seconds))


def hunted(
    command: list[str], folder: Path, found: Callable[[], set[int]], wanted: set[int], limit: float
) -> dict[int, float]:
    """When each bug was found. The command is stopped once it has them all, or at the limit."""
    times: dict[int, float] = {}
    with (folder / LOG).open("w") as log:
        process = psutil.Popen(command, cwd=folder, stdout=log, stderr=log)
        try:
            while not wanted <= times.keys():
                with contextlib.suppress(psutil.TimeoutExpired):
                    process.wait(0.1)
                    raise subprocess.SubprocessError(f"{command[0]} ended:\n{(folder / LOG).read_text()}")
                bugs, spent = found(), sum(process.cpu_times()[:4])
                if spent > limit:
                    break
                times = dict.fromkeys(bugs, spent) | times
        finally:
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
            process.wait()
    assert times.keys() <= wanted, f"{command[0]} reported a bug that cannot be reached"
    return times


def maze_row(folder: Path, seed: int, limit: float) -> str:
    maze = mazes.generate(seed)
    sources = {
        "Maze.sol": mazes.in_solidity(maze),
        "MazeTest.sol": (forge.SOURCES / "MazeTest.sol").read_text(),
        "WayTest.sol": mazes.ways_in_solidity(maze),
    }
    # `corpus_dir` turns on forge's guidance by coverage.
    command = forge.project(folder, sources, {"runs": 10**9, "depth": 100, "corpus_dir": "corpus"})
    timed([*command, "--match-contract", "WayTest"], folder)
    (folder / "maze.py").write_text(mazes.in_python(maze))

    def by_forge() -> set[int]:
        return {int(file.name) for file in (folder / "found").iterdir()}

    def by_us() -> set[int]:
        return {int(bug) - 1 for bug in re.findall(r"`self.bug != (\d+)`", (folder / LOG).read_text())}

    cells = []
    for hunter, found in (
        ([*FUZZ, "maze.py", "-t", "evm", "--seconds", "100000"], by_us),
        ([*command, "--match-contract", "MazeTest"], by_forge),
    ):
        times = hunted(hunter, folder, found, maze.reachable, limit)
        last = f"{max(times.values()):.1f}" if times else ""
        cells += [f"{len(times)} of {len(maze.reachable)}", last]
    return row(str(seed), len(maze.doors), *cells)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--mazes", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=60, help="of CPU time, for each fuzzer on each maze")
    parser.add_argument("--no-token", action="store_true")
    chosen = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        for line in () if chosen.no_token else token_table(Path(scratch, "token")):
            print(line, flush=True)
        print()
        print(
            header(
                "maze", "doors", "ProofForge: bugs", "the last after, s", "forge: bugs", "the last after, s"
            )
        )
        for seed in range(101, 101 + chosen.mazes):
            print(maze_row(Path(scratch, str(seed)), seed, chosen.seconds), flush=True)


if __name__ == "__main__":
    main()
