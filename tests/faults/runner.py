"""Shows that the gate catches each seeded fault: `python -m tests.faults.runner [TARGET...] [-k NAME]`.

A fault is caught when a scenario that the genuine backend passes gives a wrong trace, or when the
boundary probe finds a hole. Budgets, refusals, compiler errors and the fuzzer earn no credit.
"""

import argparse
import sys
import time
from collections import Counter
from dataclasses import dataclass
from functools import cache
from importlib import import_module
from importlib.util import find_spec

from proofforge.compiler.targets.registry import BUILT_IN
from proofforge.testkit.gate.boundary import check_boundary
from proofforge.testkit.gate.corpus import BUILT_IN_CORPUS
from proofforge.testkit.running.results import Status
from proofforge.testkit.running.runner import ScenarioRunner
from proofforge.testkit.running.selection import Settings, select_lanes
from proofforge.testkit.scenario import name_of
from proofforge.testkit.scenario.load import find_scenarios
from tests.faults.seeding import StaleFault, seeded

BOUNDARY = "boundary"
CHAINS = [target.short_name for target in BUILT_IN]
CORPUS = {name_of(path): path for path in find_scenarios([BUILT_IN_CORPUS])}


@dataclass(frozen=True)
class Hunt:
    result: str
    """`caught`, `missed` or `invalid`."""
    detail: str


def faults_of(chain):
    name = f"tests.faults.{chain}"
    return import_module(name).FAULTS if find_spec(name) else []


def hunt(chain, fault):
    """Tries the likely scenario first, then the others from the shortest, and stops at the first catch."""
    names = sorted([BOUNDARY, *CORPUS], key=lambda n: (n != fault.likely, n in CORPUS and _size(n)))
    trials = [(name, optimize) for name in names for optimize in (True, False) if optimize or name in CORPUS]
    ran, broken = False, ""
    while trials:
        catch = None
        try:
            with seeded(fault):
                while trials and catch is None:
                    verdict, detail = _try(chain, *(trial := trials.pop(0)))
                    ran |= verdict in ("clean", "wrong")
                    broken = broken or (detail if verdict == "broken" else "")
                    catch = detail if verdict == "wrong" else None
        except StaleFault as error:
            return Hunt("invalid", str(error))
        if catch is not None and _genuine_is_clean(chain, *trial):
            note = "" if trial[0] == fault.likely else f' (say likely="{trial[0]}")'
            return Hunt("caught", f"{trial[0]} at -O{int(trial[1])}{note}: {catch}")
    return Hunt("missed" if ran else "invalid", broken)


def _size(name):
    return CORPUS[name].stat().st_size


@cache
def _runner(name):
    return ScenarioRunner(CORPUS[name], Settings())


@cache
def _genuine_is_clean(chain, name, optimize):
    return _try(chain, name, optimize)[0] == "clean"


def _try(chain, name, optimize):
    [lane] = select_lanes([chain])
    settings = Settings(optimize, budgets=False, time_limit=60)
    if name == BOUNDARY:
        try:
            verdict = check_boundary(lane.target, settings)
        except Exception as error:
            return "broken", repr(error)
        return (
            ("skipped" if verdict.skipped else "clean", "")
            if verdict.passed
            else ("wrong", verdict.problems[0])
        )
    run = _runner(name).run(lane, settings)
    if run.difference:
        return "wrong", run.reason[:200]
    if run.status is Status.FAILED:
        return "broken", f"{name}: {run.reason.strip().splitlines()[-1]}"
    return "clean" if run.status is Status.PASSED else "skipped", ""


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*", help="default: all")
    parser.add_argument("-k", default="", help="only the faults whose name holds this text")
    arguments = parser.parse_args()
    counts = {chain: Counter() for chain in arguments.targets or CHAINS}
    for chain, count in counts.items():
        for fault in (each for each in faults_of(chain) if arguments.k in each.name):
            started = time.perf_counter()
            found = hunt(chain, fault)
            count[found.result] += 1
            seconds = time.perf_counter() - started
            print(f"{found.result:8}{chain:9}{seconds:5.1f} s  {fault.name}: {found.detail}", flush=True)
    for chain, count in counts.items():
        print(f"{chain}: {count['caught']} of {count.total()} caught")
    return int(any(count["caught"] != count.total() or not count for count in counts.values()))


if __name__ == "__main__":
    sys.exit(main())
