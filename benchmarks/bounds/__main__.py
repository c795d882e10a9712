"""Holds each static cost bound of the corpus against the dearest call that is known, or can be found."""

import argparse
import statistics
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks.bounds.meter import WITHIN, Dearest, Meter, is_searchable, merged
from benchmarks.bounds.search import Search
from benchmarks.tables import header, row
from proofforge.testkit.gate.corpus import BUILT_IN_CORPUS
from proofforge.testkit.running.subject import ContractsRefused
from proofforge.testkit.scenario import name_of
from proofforge.testkit.scenario.load import find_scenarios


def measure(path: Path, target: str, arguments: argparse.Namespace) -> list[Dearest]:
    try:
        if not is_searchable(path):
            return []
        meter = Meter(path, target, not arguments.unoptimized)
    except ContractsRefused:
        return []
    meter.run(meter.script)
    beyond_the_scenario = meter.loose()
    for history in meter.signatures.load(meter.name, target):
        meter.run(history)
    search = Search(meter, arguments.seed)
    for entry in list(meter.dearest) if arguments.all else meter.loose():
        search.climb(entry, arguments.rounds, lambda: not arguments.all and entry not in meter.loose())  # noqa: B023
    if arguments.keep:
        found = [meter.dearest[entry].history for entry in beyond_the_scenario]
        meter.signatures.keep(meter.name, target, [search.shortened(each) for each in found if each])
    for each in meter.dearest.values():
        if arguments.show and (each.cost > each.bound or (each.has_goal and each.ratio > WITHIN[target])):
            print(f"{each}:", *search.shortened(each.history) if each.history else (), sep="\n  ")
    return list(meter.dearest.values())


def report(found: dict[str, list[Dearest]]) -> Iterator[str]:
    yield header("target", "loop-free entrypoints", "goal", "within it", "median", "worst", "bounds exceeded")
    notable = []
    for target, measured in found.items():
        best = merged(measured)
        ratios = [each.ratio for each in best if each.has_goal] or [1]
        within = sum(ratio <= WITHIN[target] for ratio in ratios)
        figures = (f"{statistics.median(ratios):.2f}", f"{max(ratios):.2f}")
        exceeded = [each for each in best if each.cost > each.bound]
        yield row(target, len(ratios), WITHIN[target], within, *figures, len(exceeded))
        loose = [each for each in best if each.has_goal and each.ratio > WITHIN[target]]
        notable += [row(f"{target} {e}", e.bound, e.cost, f"{e.ratio:.2f}") for e in (*exceeded, *loose)]
    if notable:
        yield from ("", header("exceeded, or loose", "bound", "dearest call", "ratio"), *notable)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.bounds", description=__doc__)
    parser.add_argument("names", nargs="*", help="scenarios of the corpus; default: all")
    parser.add_argument("-t", dest="targets", action="append", choices=WITHIN, help="default: all")
    parser.add_argument("--rounds", type=int, default=60, help="how long to search for each entrypoint")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--all", action="store_true", help="search every entrypoint, to try to exceed it")
    parser.add_argument("-O0", dest="unoptimized", action="store_true")
    parser.add_argument("--show", action="store_true", help="print the calls behind each loose bound")
    parser.add_argument("--keep", action="store_true", help="store the dearest calls, which the tests replay")
    arguments = parser.parse_args()
    corpus = {name_of(path): path for path in find_scenarios([BUILT_IN_CORPUS])}
    if unknown := [name for name in arguments.names if name not in corpus]:
        parser.error(f"the corpus has no scenario named {', '.join(unknown)}")
    found = {
        target: [e for name in arguments.names or corpus for e in measure(corpus[name], target, arguments)]
        for target in arguments.targets or WITHIN
    }
    print(*report(found), sep="\n")
    sys.exit(any(each.cost > each.bound for measured in found.values() for each in measured))


if __name__ == "__main__":
    main()
