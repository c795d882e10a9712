"""Gas and size on NEAR, ours beside near-sdk's, and what a step costs the harness. Prints Markdown."""

import argparse
import sys
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from statistics import geometric_mean
from unittest.mock import patch

from benchmarks.near.issued_token import token_table
from benchmarks.near.peers import build_peers, build_standard_token
from benchmarks.subjects import load_subject, require_reference_trace
from benchmarks.tables import HARNESS_HEADER, harness_row, header, row
from proofforge.compiler.build import pipeline
from proofforge.compiler.build.artifact import Artifact
from proofforge.harnesses import tools
from proofforge.harnesses.near import parameters as near
from proofforge.harnesses.near.chain import NearChain
from proofforge.harnesses.protocol import MAIN, Call, Executor, Outcome, Unavailable
from proofforge.harnesses.registry import find_executor, open_executor
from proofforge.testkit.running.subject import Subject

TARGET = "wasm-near"


@dataclass(frozen=True)
class Measured:
    artifact: Artifact
    trace: list[Outcome]

    def gas(self, position: int) -> int:
        return self.trace[position].cost or 0

    def gas_once_loaded(self, position: int) -> int:
        """NEAR charges for every byte of a contract on every call. This leaves that out."""
        base, per_byte = near.CONTRACT_LOADING
        return self.gas(position) - base - per_byte * len(self.artifact.code)


@dataclass(frozen=True)
class Contest:
    name: str
    subject: Subject
    ours: Measured
    peer: Measured


def hold_contest(name: str, peer_code: bytes, executor: Executor) -> Contest:
    subject = load_subject(name)
    ours = pipeline.build(subject.contracts[MAIN].module, TARGET).artifact
    # The peers charge nothing for storage, and refuse any deposit.
    details = {key: value for key, value in ours.details.items() if key != "deposits"}
    peer = replace(ours, files={ours.primary: peer_code}, details=details, metadata={})
    measured = []
    for side, artifact in (("ProofForge", ours), ("near-sdk", peer)):
        trace = executor.run(subject.script.steps_with({MAIN: artifact}))
        require_reference_trace(subject, trace, f"{name} built with {side}")
        measured.append(Measured(artifact, trace))
    return Contest(name, subject, *measured)


def gas_table(contests: Sequence[Contest]) -> Iterator[str]:
    yield header(
        "call", "ProofForge", "near-sdk", "ratio", "ProofForge, once loaded", "near-sdk, once loaded", "ratio"
    )
    totals, loaded = [], []
    for contest in contests:
        for action in contest.subject.script.actions:
            at = action.positions[-1]
            if not contest.ours.gas(at):
                continue  # a deployment without `__init__` runs nothing
            step = contest.subject.script.steps[at]
            title = step.method if isinstance(step, Call) else "new"
            fails = f" ({action.expectation.fails})" if action.expectation.fails else ""
            total = contest.ours.gas(at), contest.peer.gas(at)
            rest = contest.ours.gas_once_loaded(at), contest.peer.gas_once_loaded(at)
            cells = [
                f"{mine / 1e9:,.1f} | {theirs / 1e9:,.1f} | {mine / theirs:.2f}"
                for mine, theirs in (total, rest)
            ]
            yield f"| {contest.name} `{title}`{fails} | {' | '.join(cells)} |"
            totals.append(total[0] / total[1])
            loaded.append(rest[0] / rest[1])
    yield f"| geometric mean | | | {geometric_mean(totals):.2f} | | | {geometric_mean(loaded):.2f} |"
    whole, once_loaded = (sum(ratio < 1 for ratio in ratios) for ratios in (totals, loaded))
    yield f"\nCheaper than near-sdk on {whole} of {len(totals)} calls, and once loaded on {once_loaded}."


def size_table(contests: Sequence[Contest]) -> Iterator[str]:
    yield header("contract", "ProofForge", "near-sdk")
    for contest in contests:
        yield row(contest.name, *(len(side.artifact.code) for side in (contest.ours, contest.peer)))


def harness_table(contests: Sequence[Contest], rounds: int = 200) -> Iterator[str]:
    """Times whole steps, then the very same VM calls with no codec, accounts or receipts around them."""
    yield HARNESS_HEADER
    for contest in contests:
        deploy, *calls = contest.subject.script.steps_with({MAIN: contest.ours.artifact})
        chain = open_executor(find_executor(TARGET)).start()
        assert isinstance(chain, NearChain)
        machine = chain.runtime.machine
        chain.step(deploy)
        deployed = chain.snapshot()
        recorded = []
        with patch.object(machine, "run", wraps=machine.run) as spy:
            for call in calls:
                storage = dict(chain.runtime.accounts[chain.address_of(MAIN)].storage)
                chain.step(call)
                recorded.append((*spy.call_args.args[:3], storage))
        whole = bare = 0.0
        for _ in range(rounds):
            chain.restore(deployed)
            start = time.process_time()
            for call in calls:
                chain.step(call)
            middle = time.process_time()
            for arguments in recorded:
                machine.run(*arguments)
            whole, bare = whole + middle - start, bare + time.process_time() - middle
        yield harness_row(contest.name, whole, bare, rounds * len(calls))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--executor", choices=("wasmtime", "near-vm-runner"), default="wasmtime")
    try:
        executor = open_executor(find_executor(TARGET, parser.parse_args().executor))
        peers, standard = build_peers(), build_standard_token()
    except (Unavailable, tools.InstallFailed) as error:
        sys.exit(str(error))
    contests = [hold_contest(name, code, executor) for name, code in peers.items()]
    print(f"Run on {executor.version()}. Both builds of every contract gave the reference's trace.")
    for title, table in (
        ("Gas burnt in the VM, in billions", gas_table),
        ("Code size, in bytes", size_table),
        ("Process time on wasmtime, in milliseconds", harness_table),
    ):
        print(f"\n{title}\n", *table(contests), sep="\n")
    print("\nAn issued token beside NEAR's standard one, in billions of gas\n")
    print(*token_table(standard, executor), sep="\n")


if __name__ == "__main__":
    main()
