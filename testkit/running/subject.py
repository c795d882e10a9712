"""A scenario made ready to run: its contracts loaded, its script bound, and the reference's answers."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path

from proofforge.compiler.build import pipeline
from proofforge.compiler.build.artifact import Artifact
from proofforge.compiler.build.manifest import describe_interface
from proofforge.compiler.build.upgrade import check_succession
from proofforge.compiler.claims.assurance import unchecked_assurance
from proofforge.compiler.contract.diagnostics import Diagnostic, Refusal, Span
from proofforge.compiler.ir import nodes, walk
from proofforge.compiler.ir.json_form import fingerprint
from proofforge.compiler.ir.module import Module
from proofforge.harnesses.protocol import Call, Outcome
from proofforge.testkit.debugging.inspection import Inspector
from proofforge.testkit.debugging.sources import Sources
from proofforge.testkit.messages.paths import shown
from proofforge.testkit.messages.wording import Wording, around_difference
from proofforge.testkit.ports.loading import load_ports
from proofforge.testkit.running.claims import BrokenClaim, first_broken
from proofforge.testkit.running.compare import Comparison, Mismatch, Trace, outcome_at
from proofforge.testkit.running.execution import DEFAULT_TIME_LIMIT, AddressIds, Execution
from proofforge.testkit.running.reference import ReferenceChain, takes_address_ids
from proofforge.testkit.running.results import (
    ContractResult,
    Difference,
    FileCoverage,
    Inspection,
    SourceLine,
    StepResult,
    Story,
)
from proofforge.testkit.running.selection import Lane, Settings
from proofforge.testkit.scenario.bind import bind
from proofforge.testkit.scenario.load import Scenario
from proofforge.testkit.scenario.positions import KeyPath
from proofforge.testkit.scenario.script import Action, Deployment, Planned, Upgrading, as_call
from proofforge.testkit.scenario.versions import version_sources


class ContractsRefused(Exception):
    """One or more of a scenario's contracts cannot be built. The text is every diagnostic, rendered."""

    def __init__(self, refusals: list[tuple[Path, Refusal]]) -> None:
        super().__init__(
            "\n\n".join(dict.fromkeys(refusal.render(path.parent) for path, refusal in refusals))
        )
        self.diagnostics: list[Diagnostic] = [each for _, refusal in refusals for each in refusal.diagnostics]

    @property
    def cited(self) -> frozenset[str]:
        return frozenset(diagnostic.subject or diagnostic.code for diagnostic in self.diagnostics)


@dataclass(frozen=True)
class Contract:
    path: Path
    module: Module

    def statements(self) -> Iterator[nodes.Stmt]:
        return (each for function in self.module.functions for each in walk.statements(function.body))

    def text_of(self, file: str) -> str:
        """A contract given as IR may name source files that are not at hand."""
        try:
            return (self.path.parent / file).read_text(encoding="utf-8-sig")
        except (OSError, ValueError):
            return ""


def load_contracts(sources: dict[str, Path]) -> dict[str, Contract]:
    """By address. Raises `ContractsRefused`."""
    loaded, refusals = {}, []
    for path in dict.fromkeys(sources.values()):
        try:
            loaded[path] = Contract(path, pipeline.load_contract(path))
        except Refusal as refusal:
            refusals.append((path, refusal))
    if refusals:
        raise ContractsRefused(refusals)
    return {name: loaded[path] for name, path in sources.items()}


class Subject:
    """Raises `ScenarioError` if the scenario does not fit its contracts."""

    def __init__(
        self,
        scenario: Scenario,
        contracts: dict[str, Contract],
        root: Path | None,
        time_limit: float = DEFAULT_TIME_LIMIT,
        ids: AddressIds | None = None,
    ) -> None:
        self.scenario = scenario
        self.contracts = contracts
        self.root = root
        interfaces = {name: describe_interface(contract.module) for name, contract in contracts.items()}
        self.ports = load_ports(scenario, interfaces, root)
        interfaces |= self.ports.described
        self.time_limit = time_limit
        self.ids = ids
        self._chain = ReferenceChain(time_limit, ids, claims=True)
        self.versions = load_contracts(version_sources(scenario))
        """Those that steps upgrade to, by their keys."""
        variables = {name: {v.name: v.type for v in module.state} for name, module in self.modules.items()}
        later = {key: describe_interface(each.module) for key, each in self.versions.items()}
        self.script = bind(scenario, interfaces, self._chain.address_id, variables, later)
        self.upgrades = [step for step in self.script.steps if isinstance(step, Upgrading)]
        for step in self.upgrades:
            if found := check_succession(self.modules[step.replaces], self.modules[step.version]):
                raise ContractsRefused([(self.versions[step.version].path, Refusal(found))])
            events = (*later[step.version].events, *interfaces[step.name].events)
            interfaces[step.name] = replace(interfaces[step.name], events=events)
        self.wording = Wording(interfaces)
        self.comparison = Comparison(self.script, self.wording)

    @cached_property
    def differs_by_chain(self) -> bool:
        """Whether a contract or the scenario uses `address_id`."""
        return self.script.holds_ids or any(map(takes_address_ids, self.modules.values()))

    def for_next_run(self, execution: Execution, lane: Lane, built: Mapping[str, Artifact]) -> "Subject":
        """Bound, and answered by the reference, under the addresses of the executor's next run."""
        if not self.differs_by_chain:
            return self
        ids = self.ports.on(lane.target.id, lane.label).address_ids(execution, self.script.steps, built)
        subject = Subject(self.scenario, self.contracts, self.root, self.time_limit, ids)
        _ = subject.reference  # A node has other addresses once that run has begun.
        return subject

    @cached_property
    def reference(self) -> Trace:
        """Empty if a contract has only ports."""
        if self.ports.baseline:
            return []
        return self._chain.run(self.script.steps, self.modules, self.script.cells_asked())

    @property
    def broken_claim(self) -> BrokenClaim | None:
        return first_broken(self._chain) if self.reference else None

    def reference_of(self, steps: Sequence[Planned]) -> Trace:
        """Of other steps than the script's, on a chain of their own."""
        return ReferenceChain(self.time_limit, self.ids).run(steps, self.modules)

    @property
    def modules(self) -> dict[str, Module]:
        return {name: contract.module for name, contract in (self.contracts | self.versions).items()}

    @property
    def reference_timed_out(self) -> bool:
        return bool(self.reference) and self._chain.timed_out

    @cached_property
    def releases(self) -> bool:
        return any(isinstance(s, nodes.Release) for c in self.contracts.values() for s in c.statements())

    def reached(self, name: str) -> set[Span]:
        """The statements of the contract at `name` that the reference ran. A version's key will do too."""
        address = next((step.name for step in self.upgrades if step.version == name), name)
        return self._chain.executed(address) if self.reference else set()

    def step_results(self, trace: Trace) -> list[tuple[KeyPath, StepResult]]:
        return [
            (action.key, self._step_result(action, outcome))
            for action in self.script.actions
            if (outcome := outcome_at(trace, action.positions[-1])) and not action.is_balance
        ]

    def _step_result(self, action: Action, outcome: Outcome) -> StepResult:
        return StepResult(
            call=action.method.name,
            caller=as_call(self.script.steps[action.positions[0]], action.method).caller,
            line=self.scenario.origin(action.key).line,
            repeat=len(action.positions),
            returns=self.wording.value(action.method.result, outcome.returns),
            events=[self.wording.event(event) for event in outcome.events],
            payments=[self.wording.payment(payment) for payment in outcome.payments],
            movements=self.wording.movements(outcome.movements),
            fails=outcome.failure,
            fault=outcome.fault,
            cost=outcome.cost,
        )

    def difference(self, mismatch: Mismatch) -> Difference:
        action, step = self.script.action_at(mismatch.position), self.script.steps[mismatch.position]
        title = action.title
        if len(action.positions) > 1:
            title += f", run {action.positions.index(mismatch.position) + 1} of {len(action.positions)}"
        call = as_call(step, action.method)
        place = self.scenario.origin((*action.key, mismatch.aspect))
        if place.line == self.scenario.origin(action.key).line:
            place = self.scenario.origin((*action.key, "call"))
        expected, actual = mismatch.expected, mismatch.actual
        if mismatch.claim is None:
            expected, actual = around_difference(expected, actual)
        return Difference(
            position=mismatch.position,
            step=f"{title}, {self.wording.say_call(action.method, call.args, call.caller, call.to)}",
            aspect=mismatch.aspect,
            against=mismatch.against,
            expected=expected,
            actual=actual,
            scenario_line=self._line(place.document.path, place.document.text, place.line),
            contract_line=self._source_line(mismatch.position, *mismatch.claim)
            if mismatch.claim
            else self._contract_line(action, mismatch.position),
            story=self._story(mismatch),
        )

    def _story(self, mismatch: Mismatch) -> Story | None:
        """A call that ran out of time would only do so again."""
        is_endless = self.reference_timed_out and mismatch.position == len(self.reference) - 1
        if not self.reference or is_endless or mismatch.aspect in ("budget", "allocator"):
            return None
        return self.inspector.story_at(mismatch.position)

    def inspected(self, settings: Settings) -> Inspection | None:
        is_wanted = settings.trace or settings.counts or any(each.prints for each in self.modules.values())
        if not (is_wanted and self.reference) or self.reference_timed_out:
            return None
        return self.inspector.inspect(trees=settings.trace, counts=settings.counts)

    @cached_property
    def inspector(self) -> Inspector:
        sources = Sources(self.root)
        for contract in (self.contracts | self.versions).values():
            sources.add(contract.module, contract.path)
        return Inspector(self.script, self.modules, sources, self.time_limit, self.ids)

    def _contract_line(self, action: Action, position: int) -> SourceLine | None:
        """Where the reference failed at that step, or else where the method starts."""
        step = self.script.steps[position]
        if action.contract not in self.contracts or not isinstance(step, Call | Deployment | Upgrading):
            return None
        module = self.contract_at(position, action.contract).module
        if isinstance(step, Call):
            span = next(f.span for f in module.entrypoints if f.public_name == action.method.name)
        else:
            span = ((module.init if isinstance(step, Deployment) else module.migration) or module).span
        return self._source_line(position, *self._chain.failures.get(position, (action.contract, span)))

    def contract_at(self, position: int, name: str) -> Contract:
        """The version whose code runs in that step."""
        version = name
        for at, step in enumerate(self.script.steps[: position + 1]):
            if not (isinstance(step, Upgrading) and step.name == name):
                continue
            if at == position or self.script.action_at(at).expectation.fails is None:
                version = step.version
        return (self.contracts | self.versions)[version]

    def _source_line(self, position: int, name: str, span: Span) -> SourceLine:
        contract = self.contract_at(position, name)
        return self._line(contract.path.parent / span.file, contract.text_of(span.file), span.line)

    def _line(self, path: Path, text: str, line: int) -> SourceLine:
        quoted = "".join(text.split("\n")[line - 1 : line])
        return SourceLine(path=shown(path, self.root), line=line, text=quoted[:300])

    def coverage(self) -> list[ContractResult]:
        return [self._coverage(name, contract) for name, contract in (self.contracts | self.versions).items()]

    def _coverage(self, name: str, contract: Contract) -> ContractResult:
        lines: dict[str, set[int]] = {}
        for statement in contract.statements():
            if statement.span.line:
                lines.setdefault(statement.span.file, set()).add(statement.span.line)
        reached = {(span.file, span.line) for span in self.reached(name)}
        files = [
            FileCoverage(
                path=shown(contract.path.parent / file, self.root),
                text=contract.text_of(file),
                statements=sorted(numbers),
                covered=sorted(number for number in numbers if (file, number) in reached),
            )
            for file, numbers in lines.items()
        ]
        return ContractResult(
            name=contract.module.name,
            path=shown(contract.path, self.root),
            files=files,
            assurance=unchecked_assurance(contract.module, fingerprint(contract.module)),
        )
