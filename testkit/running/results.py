"""What running scenarios yields, as plain data that reads and writes JSON."""

import json
import re
from collections.abc import Iterable
from enum import StrEnum
from typing import Final, Literal
from urllib.parse import quote

from pydantic import BaseModel, ConfigDict, JsonValue
from pydantic.alias_generators import to_camel

from proofforge.harnesses.protocol import MAIN

SCHEMA_VERSION: Final = 1
REFERENCE: Final = "reference"
"""In place of a target: the reference interpreter alone, which is no chain."""
CLAIM: Final = "claim"
"""The aspect of a difference that is a broken claim."""
MOST_STATEMENTS: Final = 20_000
"""The fuzzer drops a longer call, which is slow, and would differ on a chain only by running out of gas."""


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, alias_generator=to_camel, populate_by_name=True, defer_build=True)

    def to_json(self) -> str:
        """ASCII, so that it passes through any pipe unharmed."""
        return json.dumps(self.model_dump(by_alias=True), separators=(",", ":"))


class Status(StrEnum):
    PASSED = "passed"
    FAILED = "failed"
    REJECTED = "rejected"
    """The target refused the contract, as the scenario says it must."""
    INAPPLICABLE = "inapplicable"
    """The executor cannot express the scenario."""
    UNAVAILABLE = "unavailable"
    """A tool is missing."""


GOOD: Final = (Status.PASSED, Status.REJECTED)
"""The target did as the scenario says."""


class SourceLine(Record):
    path: str
    line: int
    text: str


class StepResult(Record):
    """What one `[[step]]` gave. For a repeated step, its last run."""

    call: str
    caller: str
    line: int
    repeat: int = 1
    returns: JsonValue = None
    events: list[JsonValue] = []
    payments: list[JsonValue] = []
    movements: dict[str, dict[str, JsonValue]] = {}
    fails: str | None = None
    fault: str | None = None
    cost: int | None = None


class StackFrame(Record):
    function: str
    source: SourceLine
    values: dict[str, str]
    """Its locals, and the state that this line read, as Python would write them."""


class Story(Record):
    """What the reference did in one step."""

    stack: list[StackFrame] = []
    """If it failed. The outermost call comes first."""
    printed: str = ""
    """The last of what it printed before it failed."""
    tree: str = ""
    """If it did not fail, the start of its tree of calls."""


class Difference(Record):
    """The first point at which a run left what was expected of it."""

    position: int
    """The index in the trace, where every deployment and every run of a repeated step counts."""
    step: str
    aspect: str
    against: str
    """Whose word `expected` is: the scenario's, the reference's, or the deployable build's."""
    expected: str
    actual: str
    scenario_line: SourceLine
    contract_line: SourceLine | None = None
    story: Story | None = None
    outcomes: dict[str, str] = {}
    """That step's outcome on the reference and on every chain that ran."""


class Memory(Record):
    """An allocator's counters summed over a run, and the most that one call held."""

    allocations: int
    reuses: int
    deallocations: int
    peak_bytes: int


class Variant(Record):
    """Another build of the same contract, which gave the same trace."""

    name: str
    memory: Memory | None = None


class PortArtifact(Record):
    """A prebuilt artifact that ran in place of our build."""

    contract: str
    """Its address in the scenario."""
    path: str
    format: str
    sha256: str
    """Of its code. On EVM, of the code's hex digits."""

    def __str__(self) -> str:
        return f"{self.path} ({self.format}, sha256 {self.sha256[:12]})"


class WaiverResult(Record):
    """A port's known difference, and whether it occurred."""

    contract: str
    method: str
    when: str | None = None
    reason: str
    standard: str | None = None
    """The profile that it comes from."""
    matched: int
    """The calls that it was for."""
    differed: int
    """Those of them at which it excused a difference."""
    stale: bool
    """It was for some calls, and none of them differed."""

    @property
    def subject(self) -> str:
        method = self.method if self.contract == MAIN else f"{self.contract}.{self.method}"
        return f"{method} when {self.when}" if self.when else method

    @property
    def outcome(self) -> str:
        calls = f"{self.matched:,} call{'s' * (self.matched != 1)}"
        if self.stale:
            return f"STALE, no longer occurs: no difference in {calls}"
        return f"differed in {self.differed:,} of {calls}" if self.matched else "unused: met no call"

    def __str__(self) -> str:
        source = f" of {self.standard}" if self.standard else ""
        return f"waiver{source} for `{self.subject}` ({self.outcome}): {self.reason}"


class Unchecked(Record):
    """Something that a run could not check, however it ended."""

    subject: str
    """A key of the scenario, such as `budget`, or a rule of the chain."""
    reason: str
    lines: list[int] = []
    """Where the scenario asks for it."""
    required: bool = False
    """A strict run fails unless another executor of the target checks it."""

    def __str__(self) -> str:
        where = (
            f" (line{'s' * (len(self.lines) > 1)} {', '.join(map(str, self.lines))})" if self.lines else ""
        )
        return f"{self.subject}{where} not checked: {self.reason}"


class Cell(Record):
    """What a scenario's run and a fuzzer's have in common: where it took place, and how it ended."""

    target: str
    chain: str
    """The target's short name."""
    executor: str
    label: str | None = None
    """Which of the target's several ports ran."""
    optimization: int = 1
    status: Status
    reason: str = ""
    ports: list[PortArtifact] = []
    compared_with: str | None = None
    """Whose trace it had to equal: the reference's, or another port's. None for that port."""
    waivers: list[WaiverResult] = []

    @property
    def on_chain(self) -> bool:
        return self.target != REFERENCE

    @property
    def column(self) -> str:
        """What tells this run from the scenario's others."""
        if not self.on_chain:
            return self.chain
        level = "" if self.optimization == 1 else f" -O{self.optimization}"
        return column_of(self.chain, self.executor, self.label) + level


def column_of(chain: str, executor: str, label: str | None) -> str:
    """It is also a field of the cost snapshot's lines, whose separators a label may hold."""
    spelt = re.sub(r"[%|\n\r]", lambda match: quote(match[0]), label or "")
    return f"{chain}/{executor}" + (f" [{spelt}]" if spelt else "")


class ProfileRow(Record):
    cost: int
    source: SourceLine | None = None
    what: str = ""
    """If it is not a line."""


class Profile(Record):
    """Where the cost of a run's calls went, the dearest first."""

    rows: list[ProfileRow] = []
    note: str = ""
    """Why it is not by line, if it is not."""


class Run(Cell):
    """One scenario on one executor of one target."""

    executor_version: str = ""
    internal: bool = False
    """It failed through a fault in ProofForge, whose traceback is in `reason`."""
    code_bytes: int | None = None
    own_addresses: bool = False
    """`address_id` is used, so the scenario and the reference were given this chain's own addresses."""
    cost_unit: str = ""
    deploy: StepResult | None = None
    steps: list[StepResult] = []
    difference: Difference | None = None
    unchecked: list[Unchecked] = []
    variants: list[Variant] = []
    profile: Profile | None = None
    capabilities: list[str] = []
    """The capabilities that the steps reached; for a refused contract, the ids that were cited."""
    seconds: float = 0.0


class FindingResult(Record):
    """A shrunk difference that the fuzzer found."""

    title: str
    position: int
    call: str | None
    """None if the VM crashed at no known step."""
    aspect: str
    expected: str
    actual: str
    story: str = ""
    """That step on the reference: the contract's stack if it fails, and otherwise its calls and writes."""
    replay: str = ""
    """The path of the scenario that shows it."""
    scenario: str = ""
    """That file's text, since a report outlives the machine that fuzzed."""

    def __str__(self) -> str:
        if self.call is None:
            return f"{self.title}\n  {self.actual}"
        return (
            f"{self.title}\n  step {self.position}: {self.call}\n"
            f"  expected: {self.expected}\n  actual:   {self.actual}"
        ) + "".join(f"\n  {line}" for line in self.story.splitlines())


class FuzzRun(Cell):
    """Random cases on one executor of one target."""

    name: str
    compared: int = 0
    refused: dict[str, int] = {}
    """The cases that it could not take, by cause."""
    omitted: list[str] = []
    """The methods that its ports lack."""
    withheld: int = 0
    """The calls that its ports could not be sent, such as those outside an `assume`."""
    never_sent: list[str] = []
    """The methods all of whose calls were withheld."""
    unchecked: list[Unchecked] = []
    """The storage that could not be compared."""
    finding: FindingResult | None = None


class SearchResult(Record):
    """What the guided search did on its own engine, before any chain was asked."""

    calls: int
    outcomes: int
    """Two for each comparison in the contracts' code."""
    outcomes_reached: int
    questions: int
    """To the solver."""
    answers: int
    resumed: int = 0
    """The sequences that it took up from the corpus."""
    corpus: str | None = None
    untested: list[str] = []
    """The claims that no call put to the test."""
    warnings: list[str] = []


class FuzzResult(Record):
    """The fuzzing of one contract or scenario."""

    path: str | None
    """None for random contracts."""
    seed: int
    error: str | None = None
    """Why the file could not be used."""
    stopped: str | None = None
    """Why fuzzing ended early: a refused contract, or a VM that gave up."""
    internal: bool = False
    """It stopped through a fault in ProofForge."""
    skipped: str | None = None
    """Why a scenario that was found in a folder offers nothing to fuzz."""
    ports_left_out: list[str] = []
    """The chains that have a port, and that the scenario's `targets` leaves out."""
    examples: int = 0
    """With the seed, this many repeat the run."""
    cases: int = 0
    calls: int = 0
    succeeded: int = 0
    touched_state: int | None = None
    """Only the reference shows it."""
    dropped: int = 0
    """The calls that ran too long."""
    search: SearchResult | None = None
    """None for random contracts, and where a contract has only ports."""
    seconds: float = 0.0
    runs: list[FuzzRun] = []

    @property
    def title(self) -> str:
        return self.path or "random contracts"

    def failing_runs(self, *, strict: bool) -> list[FuzzRun]:
        bad = (Status.FAILED, Status.UNAVAILABLE, Status.INAPPLICABLE) if strict else (Status.FAILED,)
        return [run for run in self.runs if run.status in bad or (strict and self.passed_over(run))]

    def passed_over(self, run: FuzzRun) -> list[str]:
        """The methods that its ports were never sent or, of the reference's run, the untested claims."""
        return self.search.untested if self.search and run.target == REFERENCE else run.never_sent

    def has_failures(self, *, strict: bool) -> bool:
        return bool(self.error or self.stopped or self.failing_runs(strict=strict))


class Fate(StrEnum):
    KILLED = "killed"
    SURVIVED = "survived"
    EQUIVALENT = "equivalent"
    """It is proved that no calls tell it from the original."""


class Killer(StrEnum):
    SCENARIO = "scenario"
    CLAIM = "claim"


class MutantResult(Record):
    """A contract with one seeded fault."""

    path: str
    line: int
    column: int
    original: str
    replacement: str
    status: Fate
    killed_by: Killer | None = None
    reason: str
    calls: list[str] = []
    """Those that a search found, which break a claim or tell it from the original."""
    scenario: str | None = None
    """The path of the file that holds a survivor's calls."""


class MutationResult(Record):
    """The document that `mutate --json` prints."""

    schema_version: Literal[1] = SCHEMA_VERSION
    path: str
    scenarios: list[str] = []
    score: float | None = None
    """The share that was killed, of the mutants that are not equivalent. None if there are none."""
    mutants: list[MutantResult] = []
    warnings: list[str] = []
    seconds: float = 0.0


class FileCoverage(Record):
    """Which lines of a contract's source hold statements, and which of them the reference ran."""

    path: str
    text: str
    statements: list[int]
    covered: list[int]


class ContractResult(Record):
    name: str
    path: str
    files: list[FileCoverage]
    assurance: dict[str, JsonValue] | None = None


class FileCounts(Record):
    """How often the reference ran the parts of one source file."""

    path: str
    functions: dict[str, int]
    """By line and name."""
    lines: dict[int, int]
    branches: dict[str, int]
    """By the decision's span, which of that span's it is, and the arm."""


class InspectedStep(Record):
    title: str
    printed: str = ""
    tree: str = ""


class Inspection(Record):
    """What the reference printed in a scenario, and what `--trace` and `--lcov` ask for."""

    steps: list[InspectedStep] = []
    coverage: list[FileCounts] = []


class ScenarioResult(Record):
    name: str
    path: str
    error: str | None = None
    """Why the file could not be run at all."""
    runs: list[Run] = []
    inspection: Inspection | None = None


class Results(Record):
    """The document that `run --json` and `fuzz --json` print, and a report stores."""

    schema_version: Literal[1] = SCHEMA_VERSION
    scenarios: list[ScenarioResult] = []
    contracts: list[ContractResult] = []
    capabilities: dict[str, list[str]] = {}
    """The rows of each target's lowering table, by short name."""
    fuzzing: list[FuzzResult] = []
    mutation: list[MutationResult] = []

    def runs(self) -> Iterable[tuple[ScenarioResult, Run]]:
        return ((scenario, run) for scenario in self.scenarios for run in scenario.runs)

    def counts(self) -> list[FileCounts]:
        return [file for each in self.scenarios if each.inspection for file in each.inspection.coverage]

    def cells(self) -> Iterable[tuple[str, Cell]]:
        """Every run, the fuzzer's too, with what it was a run of."""
        yield from ((scenario.path, run) for scenario, run in self.runs())
        yield from ((f"fuzzing {each.title}", run) for each in self.fuzzing for run in each.runs)

    @property
    def anything_passed(self) -> bool:
        return any(run.status in GOOD for _, run in self.cells())

    def has_failures(self, *, strict: bool) -> bool:
        return any(s.error or failing_runs(s.runs, strict=strict) for s in self.scenarios) or any(
            each.has_failures(strict=strict) for each in self.fuzzing
        )

    def succeeded(self, *, strict: bool) -> bool:
        return self.anything_passed and not self.has_failures(strict=strict)


def failing_runs(runs: list[Run], *, strict: bool) -> list[Run]:
    """The runs of one scenario that count against it.

    Strictly, so does a missing tool, and a scenario that no executor of its target could express, or an
    expectation that none could check.
    """
    passed = [run for run in runs if run.status is Status.PASSED]

    def passed_like(run: Run) -> list[Run]:
        return [other for other in passed if (other.target, other.label) == (run.target, run.label)]

    def is_checked(run: Run, subject: str) -> bool:
        return any(all(u.subject != subject for u in other.unchecked) for other in passed_like(run))

    return [
        run
        for run in runs
        if run.status is Status.FAILED
        or (strict and run.status is Status.UNAVAILABLE)
        or (strict and run.status is Status.INAPPLICABLE and not passed_like(run))
        or (strict and any(u.required and not is_checked(run, u.subject) for u in run.unchecked))
    ]
