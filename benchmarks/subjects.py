"""The contracts that every chain's benchmark runs, and the check that a build of one is right."""

import sys
from collections.abc import Sequence
from pathlib import Path

from proofforge.harnesses.protocol import MAIN, Outcome
from proofforge.testkit.running.subject import Subject, load_contracts
from proofforge.testkit.scenario.load import load_scenario

CONTRACTS = Path(__file__).parent / "contracts"
NAMES = ("counter", "vault", "token", "pool", "loops")
ROUTINES = ("maths", "sequences")
"""Contracts whose every view is one routine of the kind that protocols run."""


def load_subject(name: str) -> Subject:
    scenario = load_scenario(CONTRACTS / f"{name}.scenario.toml")
    return Subject(scenario, load_contracts({MAIN: CONTRACTS / f"{name}.py"}), None)


def require_reference_trace(subject: Subject, trace: Sequence[Outcome], build: str) -> None:
    """Ends the benchmark on a difference, since the cost of a wrong answer compares with nothing."""
    if mismatch := subject.comparison.first_mismatch(trace, subject.reference, "the reference"):
        sys.exit(f"{build} gives another trace: {mismatch}")
