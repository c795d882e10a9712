"""What verification finds: a graded verdict on each claim, and a counterexample for each refutation."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import TYPE_CHECKING, Final

from proofforge.compiler.backends.protocol import CostBound
from proofforge.compiler.contract.values import Json, Value
from proofforge.compiler.ir.claims import Claim, Condition
from proofforge.compiler.ir.nodes import CapabilityCall, Invoke

if TYPE_CHECKING:  # Every build reads this file, and needs no interpreter.
    from proofforge.compiler.reference.world import Message

SELF: Final = "self"
"""The contract's name as an address, as in scenarios."""
PEER: Final = "peer"
ACTORS: Final = ("deployer", "alice", "bob", "carol", "dave", "erin", "frank", "grace")


class Grade(StrEnum):
    """From the weakest to the strongest."""

    REFUTED = "refuted"
    UNCHECKED = "unchecked"
    UNKNOWN = "unknown"
    TESTED = "tested"
    PROVED = "proved"
    KERNEL_CHECKED = "kernel-checked"

    @property
    def strength(self) -> int:
        return list(Grade).index(self)

    @property
    def is_proved(self) -> bool:
        return self.strength >= Grade.PROVED.strength


@dataclass(frozen=True)
class Question:
    """A call of a peer, or an operation of a chain's own."""

    call: Invoke | CapabilityCall
    address: str
    """Empty for an operation."""
    args: tuple[Value, ...]


@dataclass(frozen=True)
class Step:
    """A deployment, a call or an upgrade, by the function's name in the IR."""

    function: str
    args: tuple[Value, ...]
    message: "Message"
    answers: tuple[tuple[Value, ...] | None, ...] = ()
    """What peers say, in order. None is a failure."""
    questions: tuple[Question, ...] = ()
    """What each answer was to, once the step has run."""
    refuser: str = ""
    """A payee that does not take its payment."""
    before_upgrade: bool = False
    """Whether `function` is the old version's."""


@dataclass(frozen=True)
class Counterexample:
    """The reference interpreter has run it, and seen the claim fail."""

    calls: tuple[str, ...]
    """As text, with one line for a call that is repeated. The last breaks the claim."""
    before: Mapping[str, str]
    """The state before the last call, less what is zero."""
    changes: Mapping[str, str]
    values: Mapping[str, str]
    """Of the parts of the claim."""
    hint: str
    steps: tuple[Step, ...] = ()
    """From deployment on. Empty if no such sequence was found."""


@dataclass(frozen=True)
class Finding:
    """On one obligation: a condition in the calls of one entrypoint."""

    entrypoint: str
    grade: Grade
    method: str
    note: str = ""
    counterexample: Counterexample | None = None
    goal: object = field(default=None, compare=False, repr=False)
    """The formula that z3 found valid."""
    assumes: tuple[Condition, ...] = ()
    """The other invariants that this formula takes as given."""


@dataclass(frozen=True)
class Verdict:
    claim: Claim
    grade: Grade
    method: str
    assumptions: tuple[str, ...] = ()
    note: str = ""
    flags: tuple[str, ...] = ()
    findings: tuple[Finding, ...] = ()
    evidence: Mapping[str, Json] = field(default_factory=dict)


@dataclass(frozen=True)
class Verification:
    verdicts: tuple[Verdict, ...]
    effects: Mapping[str, tuple[str, ...]]
    """Inferred, by function."""
    costs: Mapping[str, Mapping[str, CostBound]]
    """By a target's short name, and then by entrypoint."""
    warnings: tuple[str, ...]

    @property
    def score(self) -> float | None:
        """The share of the claims that are proved."""
        proved = sum(verdict.grade.is_proved for verdict in self.verdicts)
        return proved / len(self.verdicts) if self.verdicts else None
