"""Searches for calls on which a mutant differs from the original, or alone breaks a claim."""

import functools
import itertools
from collections.abc import Callable, Iterator
from dataclasses import replace
from random import Random
from typing import Final

from proofforge.compiler.claims.symbolic import logic
from proofforge.compiler.claims.symbolic.logic import Term
from proofforge.compiler.ir.module import Function, FunctionKind, Module
from proofforge.harnesses.protocol import Call
from proofforge.testkit.fuzz.actions import Steps
from proofforge.testkit.fuzz.replay import rejects_of
from proofforge.testkit.fuzz.search import solving
from proofforge.testkit.fuzz.search.engine import Engine
from proofforge.testkit.fuzz.search.extracts import Extracts
from proofforge.testkit.fuzz.search.hunt import Hunt
from proofforge.testkit.fuzz.search.probes import Alarm
from proofforge.testkit.fuzz.search.tree import Node
from proofforge.testkit.fuzz.sequences import menu_for
from proofforge.testkit.fuzz.shrink import Shrinker
from proofforge.testkit.fuzz.trial import AgainstClaims, Case
from proofforge.testkit.mutation.equivalence import Original, Version
from proofforge.testkit.mutation.mutants import Mutant
from proofforge.testkit.mutation.twins import DIFFERS, Twins
from proofforge.testkit.running.claims import has_conditions
from proofforge.testkit.scenario.script import Deployment

_SURVEY_WORK: Final = 3_000
_STRETCH: Final = 250
_STRETCHES: Final = 8
_REACHES: Final = (1, 4, 1, 12)
"""How many of a sequence's last calls the solver may change, in each of its turns."""


class Ground:
    """One way to deploy the original, and what a search of it has found. All mutants share it."""

    def __init__(self, base: Case, keys: set[str], effort: float, seed: int) -> None:
        """`keys` are those of the modules that are the contract in question."""
        self.base, self.keys, self.effort, self.seed = base, keys, effort, seed
        self.engine = Engine(base.all_modules, base.upgrades)
        self.menu = menu_for(base, Random(seed), base.cast)
        hunt = Hunt(self.engine, self.menu, base.steps)
        hunt.search(int(_SURVEY_WORK * effort), int(2 * _SURVEY_WORK * effort))
        self.nodes, self.broken = hunt.kept, set(hunt.alarms)
        waiting, extracts = list(hunt.covering), Extracts(self.engine)
        self.sequences: list[Steps] = []
        while waiting:
            self.sequences.append(extracts.packed(waiting))

    @functools.cached_property
    def rejects(self) -> dict[str, list[str]]:
        return rejects_of(self.base)

    def calls_of(self, functions: list[Function]) -> list[Node]:
        """Nodes at which one of these entrypoints of the contract runs."""
        names = {each.public_name for each in functions}
        deploys = any(each.role is FunctionKind.INIT for each in functions)
        modules = [self.engine.modules[key] for key in self.keys]

        def runs(node: Node) -> bool:
            if isinstance(node.action, Deployment):
                return deploys and node.action.name in self.keys and not self.base.scenario
            if not isinstance(node.action, Call) or node.action.method not in names:
                return False
            return any(node.state[1][node.action.to].module is each for each in modules)

        return list(filter(runs, self.nodes))


class Pursuit:
    """Of one mutant on one ground. It starts with the calls that covered the original. Raises `Refusal`."""

    def __init__(self, ground: Ground, mutant: Mutant, original: Original, version: Version) -> None:
        self._ground, self._original, self._version = ground, original, version
        base = ground.base
        self._modules = mutant.among(base.all_modules, base.paths)
        self.twins, self._random = Twins(ground.engine, self._modules, base), Random(ground.seed)
        self._hunt = Hunt(self.twins, menu_for(base, self._random, base.cast), base.steps)
        self._hunt.settled |= ground.broken
        for steps in ground.sequences:
            self._hunt.follow(steps)
        if not self.differs:  # This costs less than most proofs that fail.
            self._hunt.search(2 * _STRETCH, 2 * _STRETCH, solving=False)

    @property
    def differs(self) -> bool:
        return DIFFERS in self._hunt.alarms

    def difference(self) -> Case | None:
        """The original's case, shrunk, at whose last step the mutant differs. The twins have just run it."""
        if not self._until(lambda: self.differs, self._differing):
            return None
        case = replace(self._ground.base, steps=self._shortest(DIFFERS))
        if (difference := self.twins.check(case).difference) is None:
            return None
        case = Shrinker(self.twins, case, difference).run()[0]
        self.twins.check(case)
        return case

    def broken_claim(self) -> tuple[Case, str] | None:
        """The mutant's case and the claim, once the reference confirms that only the mutant breaks it."""
        if not has_conditions(self._modules.values()):
            return None
        self._until(lambda: bool(self._hunt.alarms.keys() - {DIFFERS}), self._breaking)
        for alarm in (each for each in self._hunt.alarms if each != DIFFERS):
            judge, case = AgainstClaims(alarm), replace(self._ground.base, steps=self._shortest(alarm))
            if case.is_in_order() and judge.check(case).difference:
                continue
            if difference := judge.check(case := self.as_mutant(case)).difference:
                return case, difference.expected
        return None

    def as_mutant(self, case: Case) -> Case:
        def mutated(modules: dict[str, Module]) -> dict[str, Module]:
            return {key: self._modules[key] for key in modules}

        return replace(case, modules=mutated({**case.modules}), versions=mutated({**case.versions}))

    def _shortest(self, alarm: Alarm) -> Steps:
        return Extracts(self.twins).shortened(self._hunt.alarms[alarm].steps, alarm)

    def _until(self, is_found: Callable[[], bool], goal: solving.Goal) -> bool:
        """The search and the solver take turns."""
        aims = self._aims()
        for _ in range(round(_STRETCHES * self._ground.effort)):
            if not is_found():
                self._hunt.search(_STRETCH, _STRETCH, solving=False)
            if not is_found() and (aim := next(aims, None)):
                self._ask(*aim, goal, is_found)
        return is_found()

    @functools.cached_property
    def _calls(self) -> list[Node]:
        return self._ground.calls_of(self._original.changed_in(self._version))

    def _aims(self) -> Iterator[tuple[Node, int]]:
        for reach in itertools.cycle(_REACHES):
            if not self._calls or self._original.is_too_hard(self._version):
                return
            yield self._random.choice(self._calls), reach

    def _ask(self, node: Node, reach: int, goal: solving.Goal, is_found: Callable[[], bool]) -> None:
        fixed = self._ground.base.deployments
        above, actions = node.tail(max(1, min(reach, node.depth - fixed)))

        def confirm(steps: Steps) -> bool:
            self._hunt.follow((*above.steps, *steps))
            return is_found()

        subject, menu = self._original.subject, self._ground.menu
        ending = solving.solve_for(goal, subject, menu, above.state[0], above.clock, actions, confirm)
        if ending is solving.Ending.TOO_HARD:
            self._original.give_up_on(self._version)

    def _differing(self, problem: solving.Problem) -> Term:
        return self._original.differs(problem.last, self._version, problem.last_in(self._version.subject))

    def _breaking(self, problem: solving.Problem) -> Term:
        call = problem.last_in(subject := self._version.subject)
        return logic.either(*(logic.negated(call.keeps(claim)) for claim in subject.conditions))
