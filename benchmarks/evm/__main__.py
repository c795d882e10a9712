"""Gas, size and compile time on the EVM, ours beside solc's and Vyper's on one VM. Prints Markdown."""

import argparse
import sys
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import geometric_mean

import vyper

from benchmarks.evm.compilers import COMPILERS, OURS, SOLC, VENOM, VYPER, builds, compile_seconds
from benchmarks.evm.issued import token_table
from benchmarks.evm.libraries import routine_table
from benchmarks.evm.meter import MeteredMachine, Reading
from benchmarks.subjects import CONTRACTS, NAMES, load_subject, require_reference_trace
from benchmarks.tables import header, row
from proofforge.compiler.build import pipeline
from proofforge.harnesses.evm.chain import EvmChain
from proofforge.harnesses.evm.machine import Transaction
from proofforge.harnesses.evm.pyevm import PyEvmExecutor, PyEvmMachine
from proofforge.harnesses.protocol import MAIN, Call, Deploy, Unavailable
from proofforge.harnesses.tools.errors import InstallFailed
from proofforge.testkit.running.subject import Subject

PEERS = (SOLC, VYPER, VENOM)


@dataclass(frozen=True)
class Contest:
    name: str
    subject: Subject
    readings: dict[str, list[Reading]]
    sizes: dict[str, int]


def hold_contest(name: str) -> Contest:
    subject = load_subject(name)
    ours = pipeline.build(subject.contracts[MAIN].module, "evm").artifact
    readings, sizes = {}, {}
    for compiler in COMPILERS:
        runs, lengths = [], []
        for code in builds(compiler, name):
            artifact = replace(ours, files={ours.primary: code.hex().encode()}, metadata={})
            machine = MeteredMachine()
            chain = EvmChain(machine)
            trace = [chain.step(step) for step in subject.script.steps_with({MAIN: artifact})]
            require_reference_trace(subject, trace, f"{name} built with {compiler}")
            runs.append(machine.readings)
            lengths.append(len(machine.state.get_code(chain.book.address(MAIN))))
        readings[compiler] = [min(step, key=lambda reading: reading.gas) for step in zip(*runs, strict=True)]
        sizes[compiler] = min(lengths)
    return Contest(name, subject, readings, sizes)


def gas_table(contests: Sequence[Contest]) -> Iterator[str]:
    yield header("call", *COMPILERS, "floor", "overhead, to the best peer's", "whole, likewise")
    ratios, wholes = [], []
    for contest in contests:
        for at, step in enumerate(contest.subject.script.steps):
            if isinstance(step, Call):
                gas = {compiler: readings[at].gas for compiler, readings in contest.readings.items()}
                floor = min(readings[at].floor for readings in contest.readings.values())
                ratios.append((gas[OURS] - floor) / (min(gas[peer] for peer in PEERS) - floor))
                failure = contest.subject.reference[at].failure
                title = f"{contest.name} `{step.method}`" + (f" ({failure})" if failure else "")
                paid = {compiler: each[at].transaction for compiler, each in contest.readings.items()}
                wholes.append(paid[OURS] / min(paid[peer] for peer in PEERS))
                yield row(title, *gas.values(), floor, f"{ratios[-1]:.2f}", f"{wholes[-1]:.3f}")
    means = f"{geometric_mean(ratios):.2f}", f"{geometric_mean(wholes):.3f}"
    yield row("geometric mean", *[""] * (len(COMPILERS) + 1), *means)
    yield f"\nNo dearer than the best peer on {sum(ratio <= 1 for ratio in ratios)} of {len(ratios)} calls."


def size_table(contests: Sequence[Contest]) -> Iterator[str]:
    yield header("deployed bytes", *COMPILERS)
    for contest in contests:
        yield row(contest.name, *contest.sizes.values())
    means = (geometric_mean(c.sizes[OURS] / c.sizes[compiler] for c in contests) for compiler in PEERS)
    yield row("ours to theirs, geometric mean", "", *(f"{mean:.2f}" for mean in means))


def compile_table(runs: int) -> Iterator[str]:
    yield header("compile time, ms", *COMPILERS, "ours to the faster Vyper")
    for name in NAMES:
        seconds = {compiler: compile_seconds(compiler, name, runs) for compiler in COMPILERS}
        ratio = seconds[OURS] / min(seconds[VYPER], seconds[VENOM])
        yield row(name, *(f"{taken * 1000:.0f}" for taken in seconds.values()), f"{ratio:.2f}")


def harness_table(steps: int = 500) -> Iterator[str]:
    artifact = pipeline.build(pipeline.load_contract(CONTRACTS / "token.py"), "evm").artifact
    machine = PyEvmMachine()
    chain = EvmChain(machine)
    chain.deploy(Deploy(artifact))
    chain.call(Call("mint", ("alice", 10**9)))
    step, token = Call("transfer", ("bob", 1), "alice"), chain.book.address(MAIN)
    bare = Transaction(
        chain.book.address("alice"), token, chain.codecs[token].calldata(step.method, step.args)
    )
    milliseconds = []
    for run in (lambda: machine.execute(bare), lambda: chain.call(step)):
        start = time.process_time()
        for _ in range(steps):
            run()
        milliseconds.append(f"{(time.process_time() - start) / steps * 1000:.2f}")
    yield header("token `transfer`, ms", "bare VM call", "harness step")
    yield row("py-evm", *milliseconds)


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.evm", description=__doc__)
    parser.add_argument("--runs", type=int, default=5, help="runs of each timing; 0 leaves timings out")
    runs = parser.parse_args().runs
    try:
        contests = [hold_contest(name) for name in NAMES]
        routines, tokens = list(routine_table()), list(token_table())
    except (Unavailable, InstallFailed) as missing:
        sys.exit(str(missing))
    print(f"Execution gas on {PyEvmExecutor().version()}, with Vyper {vyper.__version__}. All traces agree.")
    timings = (compile_table(runs), harness_table()) if runs else ()
    for table in (gas_table(contests), size_table(contests), routines, tokens, *timings):
        print("", *table, sep="\n")


if __name__ == "__main__":
    main()
