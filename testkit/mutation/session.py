"""Judges every mutant of one contract: by its scenarios, then by proof, then by search."""

import functools
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Final

from proofforge.compiler.build import pipeline
from proofforge.compiler.contract.diagnostics import Refusal
from proofforge.harnesses.protocol import CreateAsset
from proofforge.harnesses.storage.contents import Cell
from proofforge.testkit.fuzz.actions import set_up_of
from proofforge.testkit.fuzz.replay import Extras
from proofforge.testkit.fuzz.sequences import contract_case, scenario_case
from proofforge.testkit.fuzz.trial import Case, first_difference
from proofforge.testkit.messages.errors import UsageError
from proofforge.testkit.messages.paths import shown
from proofforge.testkit.mutation.equivalence import Original, Version
from proofforge.testkit.mutation.mutants import Mutant, Seeder
from proofforge.testkit.mutation.pursuit import Ground, Pursuit
from proofforge.testkit.mutation.suite import Kill, checks_for
from proofforge.testkit.mutation.telling import ending_of, write_telling
from proofforge.testkit.ports.loading import Ports
from proofforge.testkit.running.results import Fate, Killer, MutantResult, MutationResult
from proofforge.testkit.running.selection import Settings

_MOST_SET_UPS: Final = 2
"""Of scenarios. The contract alone, with random arguments for its deployment, is one more."""
_UNTOLD: Final = "no calls were found that tell it from the original, and no proof that there are none"


class OriginalFails(Exception):
    """A scenario fails without any fault, so it would kill every mutant."""


@dataclass(frozen=True)
class Plan:
    settings: Settings
    folder: Path
    """Where the scenarios for survivors go."""
    effort: float = 1.0
    seed: int = 0


class Session:
    """Raises `UsageError`, `Refusal`, `ContractsRefused` and `OriginalFails`."""

    def __init__(self, path: Path, scenarios: Sequence[Path], named: Sequence[Path], plan: Plan) -> None:
        """It uses those `scenarios` that run the contract. The `named` ones must."""
        self._started, self._path, self._plan = time.monotonic(), path, plan
        if path.suffix.lower() != ".py":
            raise UsageError(f"faults are seeded in a contract's Python source, and {path} is none")
        self._module = pipeline.load_contract(path)
        self._checks, self._warnings = checks_for(path, scenarios, named, plan.settings)
        for check in self._checks:
            if failure := check.fails_unchanged():
                raise OriginalFails(f"a scenario fails before any fault is seeded: {failure.reason}")
        if not self._checks:
            self._warnings.append(f"no scenario runs {shown(path)}, so only its claims can catch a fault")
        self.seeder = Seeder(path, self._module)
        self._grounds: dict[int, Ground] = {}

    def run(self, tick: Callable[[str], None]) -> MutationResult:
        """`tick` hears of each fault."""
        found = []
        for mutant in self.seeder:
            tick(f"{shown(mutant.file)}:{mutant.line}" if mutant else shown(self._path))
            try:
                found += [self._judge(mutant)] if mutant else []
            except Refusal:
                continue  # Another contract of a scenario shares the edited code, and does not compile.
        broken = {claim.text: claim for ground in self._grounds.values() for _, claim in ground.broken}
        for text, claim in sorted(broken.items()):
            self._warnings.append(f"the contract itself breaks the {claim.role} `{text}`; `fuzz` shows how")
        killed, survived = (
            sum(each.status is fate for each in found) for fate in (Fate.KILLED, Fate.SURVIVED)
        )
        return MutationResult(
            path=shown(self._path),
            scenarios=sorted(shown(each.path) for each in self._checks),
            score=killed / (killed + survived) if killed + survived else None,
            mutants=found,
            warnings=self._warnings,
            seconds=round(time.monotonic() - self._started, 3),
        )

    def _judge(self, mutant: Mutant) -> MutantResult:
        if kill := next(filter(None, (check.kills(mutant) for check in self._checks)), None):
            return _killed(mutant, kill)
        if not self._plan.effort:
            return _result(mutant, Fate.SURVIVED, "it was not searched, since the effort is 0")
        version = Version(mutant.of(self._path))
        for at, ground in enumerate(self._each_ground()):
            pursuit = Pursuit(ground, mutant, self._original, version)
            if at == 0 and not pursuit.differs and self._original.is_equivalent(version):
                return _result(mutant, Fate.EQUIVALENT, "no calls can tell it from the original")
            case = pursuit.difference()
            cells = pursuit.twins.cells  # Now, since the search for a broken claim runs the twins again.
            if broken := pursuit.broken_claim():
                return _killed(mutant, Kill(Killer.CLAIM, f"it breaks {broken[1]}", _calls(broken[0])))
            if case:
                return self._told(mutant, ground, case, pursuit.as_mutant(case), cells)
        return _result(mutant, Fate.SURVIVED, _UNTOLD)

    def _told(
        self, mutant: Mutant, ground: Ground, case: Case, mutated: Case, cells: Sequence[Cell]
    ) -> MutantResult:
        difference = first_difference(case, case.reference, mutated.reference)
        if difference is None:
            return _result(mutant, Fate.SURVIVED, _UNTOLD)
        extras = Extras(rejects=ground.rejects, ending=ending_of(case, mutated.reference[-1], cells))
        written = write_telling(case, extras, mutant, self._plan.folder, self._plan.settings)
        reason = f"the original: {difference.expected}; the mutant: {difference.actual}"
        return _result(mutant, Fate.SURVIVED, reason, calls=_calls(case), scenario=written and shown(written))

    @functools.cached_property
    def _original(self) -> Original:
        return Original(self._module, self._plan.effort)

    def _each_ground(self) -> Iterator[Ground]:
        for at, base in enumerate(self._bases):
            if at not in self._grounds:
                keys = {key for key, path in base.paths.items() if path.resolve() == self._path.resolve()}
                self._grounds[at] = Ground(base, keys, self._plan.effort, self._plan.seed)
            yield self._grounds[at]

    @functools.cached_property
    def _bases(self) -> list[Case]:
        """The longest scenarios lend the most."""
        settings, bases = self._plan.settings, list[Case]()
        for check in reversed(self._checks):
            if check.subject.scenario.table.deploy.fails is None and len(bases) < _MOST_SET_UPS:
                base = scenario_case(check.path, settings)
                # Ports would not take every call that the model does.
                base = replace(base, scenario=None, ports=Ports()) if base.ports != Ports() else base
                bases += [base] * all(set_up_of(base.steps) != set_up_of(each.steps) for each in bases)
        bases.append(replace(contract_case(self._path, settings.options), source=None))
        return [replace(base, time_limit=settings.time_limit) for base in bases]


def _calls(case: Case) -> tuple[str, ...]:
    return tuple(case.say(step) for step in case.steps if not isinstance(step, CreateAsset))


def _killed(mutant: Mutant, kill: Kill) -> MutantResult:
    return _result(mutant, Fate.KILLED, kill.reason, killed_by=kill.by, calls=kill.calls)


def _result(mutant: Mutant, status: Fate, reason: str, **more: Any) -> MutantResult:
    return MutantResult(
        path=shown(mutant.file),
        line=mutant.line,
        column=mutant.column,
        original=mutant.original,
        replacement=mutant.replacement,
        status=status,
        reason=reason,
        **more,
    )
