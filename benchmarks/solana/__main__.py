"""Compute units and size on Solana, beside Pinocchio twins and SPL Token, and what a step costs the harness.

Prints Markdown.
"""

import sys
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from unittest.mock import Mock

from benchmarks.solana import spl_token, twins
from benchmarks.subjects import NAMES, ROUTINES, load_subject, require_reference_trace
from benchmarks.tables import HARNESS_HEADER, harness_row, header, row
from proofforge.compiler.build import pipeline
from proofforge.compiler.ir import rewrite
from proofforge.compiler.ir.nodes import Emit
from proofforge.harnesses.protocol import MAIN, Call, CreateAsset, Deploy, Outcome, Step, Transfer
from proofforge.harnesses.solana.chain import SolanaChain
from proofforge.harnesses.solana.litesvm import LiteSvmCluster, LiteSvmExecutor
from proofforge.testkit.running.subject import Subject

SHARE_VAULT = Path(__file__).parents[2] / "scenarios" / "share_vault" / "share_vault.py"
TRANSFER_EVENT = 100 + 100 + 80
"""`sol_log_data`, one field, and a discriminator, two addresses and an amount."""


@dataclass(frozen=True)
class Run:
    name: str
    subject: Subject
    built: pipeline.Build
    steps: list[Step]
    trace: list[Outcome]

    def title(self, call: Call, outcome: Outcome) -> str:
        return f"{self.name} `{call.method}`" + (f" ({outcome.failure})" if outcome.failure else "")

    def costs(self, method: str) -> list[int]:
        done = zip(self.steps, self.trace, strict=True)
        return [o.cost or 0 for s, o in done if isinstance(s, Call) and s.method == method and not o.failure]


def run(name: str, optimize: bool = True) -> Run:
    subject = load_subject(name)
    built = pipeline.build(subject.contracts[MAIN].module, "solana", optimize=optimize)
    steps = list(subject.script.steps_with({MAIN: built.artifact}))
    trace = LiteSvmExecutor().run(steps)
    require_reference_trace(subject, trace, name)
    return Run(name, subject, built, steps, trace)


def target_table(runs: Sequence[Run]) -> Iterator[str]:
    counter, token = (next(each for each in runs if each.name == name) for name in ("counter", "token"))
    yield "| figure | measured | target | |"
    yield "|---|--:|--:|---|"
    for title, measured, most in (
        ("counter `increment`, CU", max(counter.costs("increment")), 35),
        ("counter `get`, CU", max(counter.costs("get")), 135),
        (
            "token `transfer` between holders, less its event, CU",
            token.costs("transfer")[-1] - TRANSFER_EVENT,
            100,
        ),
        ("counter ELF, bytes", len(counter.built.artifact.code), 2_000),
    ):
        verdict = "met" if measured <= most else f"missed by {measured - most}"
        yield f"| {title} | {measured:,} | {most:,} | {verdict} |"


def transfer_table(runs: Sequence[Run]) -> Iterator[str]:
    ours = next(each for each in runs if each.name == "token").costs("transfer")[-1]
    yield "| program | CU | event |"
    yield "|---|--:|---|"
    yield f"| ProofForge's token | {ours:,} | yes, {TRANSFER_EVENT} CU of that |"
    yield f"| ProofForge's token, built with no `emit` | {silent_transfer():,} | no |"
    for name, program in spl_token.PROGRAMS.items():
        yield f"| {name}, as LiteSVM ships it | {spl_token.transfer_cost(program, LiteSvmCluster()):,} | no |"


def asset_table(_: Sequence[Run]) -> Iterator[str]:
    """The corpus's share vault. Each step comes twice, and the first creates a token account."""
    vault = pipeline.build(pipeline.load_contract(SHARE_VAULT), "solana").artifact
    chain = LiteSvmExecutor().start()
    for step in (CreateAsset("dollar", (("alice", 1_000),)), Deploy(vault, ("dollar",))):
        chain.step(step)
    yield header("step", "CU", "in the token programs", "CU with a new token account")
    for title, step in (
        ("`deposit`", Call("deposit", (300,), "alice")),
        ("a wallet's `TransferChecked` of the issued token", Transfer(MAIN, "bob", 100, "alice")),
        ("`redeem`", Call("redeem", (50,), "bob")),
    ):
        first, second = chain.step(step), chain.step(step)
        if not (first.movements and second.movements):
            sys.exit(f"{title} moved nothing: {first}, {second}")
        yield row(title, second.cost, second.peer_cost if isinstance(step, Call) else second.cost, first.cost)


def silent_transfer() -> int:
    """The event costs more than its syscall: its bytes have to be put together."""
    subject = load_subject("token")
    module = rewrite.with_bodies(
        subject.contracts[MAIN].module,
        lambda function: rewrite.expand(function.body, lambda s: () if isinstance(s, Emit) else (s,)),
    )
    built = pipeline.build(module, "solana")
    steps = list(subject.script.steps_with({MAIN: built.artifact}))
    return Run("token", subject, built, steps, LiteSvmExecutor().run(steps)).costs("transfer")[-1]


def twin_table(runs: Sequence[Run]) -> Iterator[str]:
    programs = twins.build_twins()
    yield header("call", "ProofForge", "Pinocchio", "ratio")
    for each in runs:
        # Only views lack a twin, so the other steps meet the same state.
        both = [
            pair for pair in zip(each.steps, each.trace, strict=True) if twins.has_twin(each.name, pair[0])
        ]
        trace = LiteSvmExecutor().run(twins.on_twin([step for step, _ in both], programs[each.name]))
        for (step, ours), theirs in zip(both, trace, strict=True):
            if not ours.agrees_with(theirs):
                sys.exit(f"the twin of {each.name} gives {theirs}, and ours {ours}")
            if isinstance(step, Call) and ours.cost and theirs.cost:
                yield row(each.title(step, ours), ours.cost, theirs.cost, f"{ours.cost / theirs.cost:.2f}")


def cost_table(runs: Sequence[Run]) -> Iterator[str]:
    yield header("call", "-O1", "-O0", "static bound, at one try for each PDA")
    for each in runs:
        bounds = pipeline.cost_bounds(each.built) or {}
        for step, outcome, plain in zip(each.steps, each.trace, run(each.name, False).trace, strict=True):
            if isinstance(step, Call):
                yield row(each.title(step, outcome), outcome.cost, plain.cost, bounds[step.method].fixed)
    yield "\nCreating an entry, or finding one absent, takes about 300 CU for each try at its PDA's bump."


def size_table(runs: Sequence[Run]) -> Iterator[str]:
    yield header("contract", "sBPF v3", "sBPF v0")
    for each in runs:
        older = pipeline.build(each.subject.contracts[MAIN].module, "solana", {"solana.sbpf": "v0"})
        yield row(each.name, len(each.built.artifact.code), len(older.artifact.code))


def harness_table(runs: Sequence[Run], rounds: int = 200) -> Iterator[str]:
    """Times whole steps, then the very same transactions with nothing built or decoded around them."""
    yield HARNESS_HEADER
    for each in runs:
        deploy, *calls = each.steps
        chain = SolanaChain(cluster := LiteSvmCluster())
        chain.step(deploy)
        for call in calls:
            chain.signer(call.caller)
        deployed, svm = chain.snapshot(), cluster.svm
        cluster.svm = spy = Mock(wraps=svm)
        for call in calls:
            chain.step(call)
        cluster.svm = svm
        sent = [(getattr(svm, name), args[0]) for name, args, _ in spy.mock_calls if "transaction" in name]
        whole = bare = 0.0
        for _ in range(rounds):
            chain.restore(deployed)
            start = time.process_time()
            for call in calls:
                chain.step(call)
            whole += time.process_time() - start
            chain.restore(deployed)
            start = time.process_time()
            for send, transaction in sent:
                send(transaction)
            bare += time.process_time() - start
        yield harness_row(each.name, whole, bare, rounds * len(calls))


def main() -> None:
    runs = [run(name) for name in (*NAMES, *ROUTINES)]
    print(f"Run on {LiteSvmExecutor().version()}. Every contract gave the reference's trace.")
    for title, table in (
        ("Targets", target_table),
        ("A transfer between two holders", transfer_table),
        ("A vault that holds and issues SPL tokens", asset_table),
        ("Compute units beside Pinocchio, as upstream LLVM builds it", twin_table),
        ("Compute units", cost_table),
        ("ELF size, in bytes", size_table),
        ("Process time, in milliseconds", harness_table),
    ):
        print(f"\n{title}\n", *table(runs), sep="\n")


if __name__ == "__main__":
    main()
