"""How long `verify` takes, on the corpus and as contracts grow: `python -m benchmarks.verification`."""

import argparse
import time

from benchmarks.speed.commands import measure
from proofforge.compiler.build.verification import verify
from proofforge.testkit.fuzz.trial import compile_source

CONTRACTS = ("token", "roles", "vesting", "staking", "pool", "crowdfund")
SIZES = ((2, 8), (2, 80), (20, 80))
"""Invariants and entries. Each has about ten times the obligations of the one before."""


def books(invariants: int, entries: int, *, entangled: bool) -> str:
    """Each invariant ties a map to its total. If entangled, all read a variable that every entry writes."""
    either = " and self.calls >= 0" * entangled
    lines = ["from proofforge import Address, Contract, Map, caller, entry, invariant, total, u64"]
    lines += (
        f"@invariant(lambda self: total(self.book{at}) == self.sum{at}{either})" for at in range(invariants)
    )
    lines += ["class Books(Contract):", "    calls: u64"]
    lines += (f"    sum{at}: u64\n    book{at}: Map[Address, u64]" for at in range(invariants))
    for number in range(entries):
        at = number % invariants
        lines += [
            f"    @entry\n    def add{number}(self, n: u64) -> None:",
            f"        assert n > {number}, 'Small'",
            f"        self.book{at}[caller()] += n\n        self.sum{at} += n\n        self.calls += 1",
        ]
    return "\n".join(lines)


def cpu_seconds(source: str) -> float:
    module, start = compile_source(source), time.process_time()
    if verify(module).score != 1:
        raise SystemExit("a true claim was not proved")
    return time.process_time() - start


def growth() -> None:
    cpu_seconds(books(1, 1, entangled=False))  # It loads the backends and the solver.
    print("| invariants | entries | obligations | CPU seconds | if every entry touches every invariant |")
    print("|--:|--:|--:|--:|--:|")
    for invariants, entries in SIZES:
        apart, entangled = (cpu_seconds(books(invariants, entries, entangled=each)) for each in (False, True))
        obligations = invariants * (entries + 1)
        print(f"| {invariants} | {entries} | {obligations:,} | {apart:.1f} | {entangled:.1f} |", flush=True)


def corpus() -> None:
    print("| `proofforge verify` | result | seconds | peak MB |\n|---|---|--:|--:|")
    for name in CONTRACTS:
        run = measure("proofforge", "verify", f"scenarios/{name}/{name}.py")
        result = run.output.splitlines()[-1].partition(": ")[2]
        print(f"| {name} | {result} | {run.seconds:.2f} | {max(run.megabytes, default=0):.0f} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--growth", action="store_true", help="leave out the corpus")
    if not parser.parse_args().growth:
        corpus()
        print()
    growth()


if __name__ == "__main__":
    main()
