"""The scenarios that name a contract, and whether one of them fails for a mutant."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from proofforge.compiler.ir.module import Module
from proofforge.harnesses.protocol import Outcome
from proofforge.testkit.messages.errors import UsageError
from proofforge.testkit.messages.paths import shown
from proofforge.testkit.mutation.mutants import Mutant
from proofforge.testkit.running.claims import first_broken
from proofforge.testkit.running.compare import Mismatch
from proofforge.testkit.running.reference import ReferenceChain
from proofforge.testkit.running.results import CLAIM, REFERENCE, Killer
from proofforge.testkit.running.runner import ScenarioRunner
from proofforge.testkit.running.selection import Settings
from proofforge.testkit.scenario.bind import read_header
from proofforge.testkit.scenario.load import load_scenario
from proofforge.testkit.scenario.script import Planned, Upgrading
from proofforge.testkit.scenario.versions import version_sources


@dataclass(frozen=True)
class Kill:
    by: Killer
    reason: str
    calls: tuple[str, ...] = ()


def contracts_of(scenario: Path) -> list[Path]:
    """With its peers and later versions. Raises `UsageError`."""
    loaded = load_scenario(scenario)
    return [*read_header(loaded)[0].values(), *version_sources(loaded).values()]


class Check:
    """One scenario, judged as `run -t reference` judges it. Raises `UsageError` and `ContractsRefused`."""

    def __init__(self, path: Path, settings: Settings) -> None:
        self.path, self.subject = path, ScenarioRunner(path, settings).subject
        contracts = self.subject.contracts | self.subject.versions
        self._paths = {key: contract.path for key, contract in contracts.items()}

    def fails_unchanged(self) -> Kill | None:
        return self._judge(self.subject.modules)

    def kills(self, mutant: Mutant) -> Kill | None:
        """Raises `Refusal` if another of its contracts shares the fault, and cannot be built with it."""
        return self._judge(mutant.among(self.subject.modules, self._paths))

    def _judge(self, modules: Mapping[str, Module]) -> Kill | None:
        subject, chain = self.subject, _Recording(self.subject.time_limit, claims=True)
        trace = chain.run(self._until_it_is_lost(chain), modules, subject.script.cells_asked())
        mismatch = subject.comparison.first_mismatch(trace, None, REFERENCE)
        if broken := first_broken(chain):
            mismatch = broken.or_earlier(mismatch)
        return self._kill(mismatch) if mismatch else None

    def _until_it_is_lost(self, chain: "_Recording") -> Iterator[Planned]:
        """After an upgrade that went the other way, the steps would not even fit the contract."""
        script = self.subject.script
        for action in script.actions:
            yield from (script.steps[at] for at in action.positions)
            expected = action.expectation
            is_strict = not expected.may_fail or isinstance(script.steps[action.positions[0]], Upgrading)
            if chain.breaches or (is_strict and chain.last.failure != expected.fails):
                return

    def _kill(self, mismatch: Mismatch) -> Kill:
        action = self.subject.script.action_at(mismatch.position)
        place = f"{shown(self.path)}, {action.title}"
        if mismatch.aspect == CLAIM:
            return Kill(Killer.CLAIM, f"{place}: it breaks {mismatch.expected}")
        return Kill(Killer.SCENARIO, f"{place}: expected {mismatch.expected}; actual {mismatch.actual}")


class _Recording(ReferenceChain):
    last = Outcome()

    def step(self, step: Planned, modules: Mapping[str, Module] = {}) -> Outcome:
        self.last = super().step(step, modules)
        return self.last


def checks_for(
    contract: Path, scenarios: Iterable[Path], named: Iterable[Path], settings: Settings
) -> tuple[list[Check], list[str]]:
    """The shortest first, and why others were left out. Raises `UsageError` for one that is `named`."""
    checks, left_out, insisted = [], [], {each.resolve() for each in named}
    for path in scenarios:
        try:
            if contract.resolve() not in (each.resolve() for each in contracts_of(path)):
                if path.resolve() in insisted:
                    raise UsageError(f"{shown(path)} does not run {shown(contract)}")
                continue
            if (check := Check(path, settings)).subject.ports.baseline:
                raise UsageError(
                    f"a contract of {shown(path)} has only ports, which the reference cannot run"
                )
            checks.append(check)
        except UsageError as error:
            if path.resolve() in insisted:
                raise
            left_out.append(f"{shown(path)} was left out: {str(error).splitlines()[0]}")
    return sorted(checks, key=lambda each: len(each.subject.script.steps)), left_out
