"""Searches for actions that reach new code, new states and broken claims.

It goes on from the sequences that found something, varies them towards the operands of their comparisons,
and asks the solver where that has stalled. It counts work and never time, so a seed repeats it.
"""

import math
from collections.abc import Callable, Hashable, Iterable, Sequence
from typing import TYPE_CHECKING, Any, Final

from proofforge.harnesses.protocol import MAIN, CreateAsset
from proofforge.testkit.fuzz.actions import (
    Action,
    SetUp,
    Steps,
    addressee,
    arguments,
    at_clock,
    not_before,
    set_up_of,
)
from proofforge.testkit.fuzz.menu import Menu
from proofforge.testkit.fuzz.search import variations
from proofforge.testkit.fuzz.search.engine import Engine
from proofforge.testkit.fuzz.search.probes import Alarm, Comparison
from proofforge.testkit.fuzz.search.tree import Approach, Node, States

if TYPE_CHECKING:
    from proofforge.testkit.fuzz.search.solving import Goal

_DEEPEST: Final = 160
_BURSTS: Final = (1, 2, 3, 5, 8, 12, 20, 40)
_REACHES: Final = (1, 1, 2, 4, 12)
"""How many of a sequence's last actions a variation may touch."""
_SOLVED_REACHES: Final = (1, 13, 3, 13, 1, 6)
_MOST_COMPARISONS: Final = 24
_STATEMENTS_PER_CALL: Final = 200
_SOLVER_WORK: Final = 300
"""What a question to the solver counts as, in calls."""
_HARD_WORK: Final = 5_000
_REST: Final = 20_000
"""One on which it gives up counts as that much, and the solver then rests for so long."""
_PATIENCE: Final = 250
_LONGEST_PATIENCE: Final = 4_000


class Hunt:
    def __init__(self, engine: Engine, menu: Menu, opening: Steps = ()) -> None:
        """Every sequence starts with the set-up in `opening`, and a random deployment if that has none."""
        self.engine, self._menu = engine, menu
        self._pick, self._chance = menu.dice.pick, menu.dice.random.random
        self.calls = self.questions = self.answers = 0
        self.seen: set[Hashable] = set()
        self.covering: list[tuple[Node, frozenset[Hashable]]] = []
        """Each node that reached something first, with what that was."""
        self.kept: list[Node] = []
        """Those, and the nodes that gave a variable a new value."""
        self.alarms: dict[Alarm, Node] = {}
        """The shortest way to each that is not `settled`."""
        self.settled: set[Alarm] = set()
        self._approaches: dict[int, Approach] = {}
        """By the one feature that its site has shown."""
        self._states = States(engine.variables)
        self._subjects: dict[int, Any] = {}
        self._root = Node(None, None, engine.empty)
        self._newest_state = self._root
        self._last_news = self._last_question = self._vain_questions = self._solver_work = (
            self._rests_until
        ) = 0
        set_up = set_up_of(opening)
        self._fixed = len(set_up)
        self._deployed_at = self._fixed + all(addressee(step)[0] != MAIN for step in set_up)
        self._start = self.follow(set_up).base
        self.follow(opening[self._fixed :], self._start)

    @property
    def work(self) -> int:
        return self.calls + self.engine.statements // _STATEMENTS_PER_CALL + self._solver_work

    def search(self, least: int, most: int, *, solving: bool = True) -> None:
        """Does `least` work, and goes on up to `most` while it makes progress."""
        start = self.work
        if self._start.depth < self._fixed:
            return
        while (now := self.work) < start + most and (
            now < start + least or now < self._last_news + 4 * _PATIENCE
        ):
            if not (solving and self._ask_if_stuck(now)):
                self._round()
            self.calls += self.work == now  # A contract may leave nothing to try.
            if not self._menu and self._fixed == self._deployed_at:
                return

    def follow(self, actions: Iterable[Action], node: Node | None = None) -> Node:
        """Runs them from the node, or from nothing, as long as deployments succeed and come first."""
        node = node or self._root
        for action in actions:
            if isinstance(action, SetUp) == self.is_deployed(node.base):
                break
            node = self._try(node.base, not_before(action, node.base.clock))
        return node

    def resume(self, steps: Steps) -> None:
        """Takes up a sequence of an earlier run. A scenario's deployments stand in for its own."""
        calls = (step for step in steps if not (self.is_deployed(self._start) and isinstance(step, SetUp)))
        self.follow(calls, self._start)

    def is_deployed(self, node: Node) -> bool:
        return node.depth >= self._deployed_at

    def _try(self, parent: Node, action: Action) -> Node:
        probes, depth = self.engine.probes, parent.depth + 1
        state, result = self.engine.perform(parent.state, action)
        if type(action) is CreateAsset:
            state = (*state,)  # It counts as a change, also where nobody gets a balance.
        self.calls += 1
        node = Node(parent, action, state, depth, probes.comparisons[-_MOST_COMPARISONS:])
        if result.fault is not None:
            return node
        if is_new := not probes.hits <= self.seen:
            self._cover(node, frozenset(probes.hits - self.seen))
        if state is not parent.state and self._states.add(node, parent.state):
            is_new, self._newest_state = True, node
        if is_new:
            self._last_news, self._vain_questions = self.work, 0
            self.kept.append(node)
            self._menu.dice.remember((arguments(action), result.returns, result.events, result.movements))
        for feature, a, b in probes.comparisons:
            if feature in self._approaches:
                approach, distance = self._approaches[feature], abs(a - b) if type(a) is int else 1
                approach.latest = node
                if distance < approach.distance or (
                    distance == approach.distance and depth < approach.nearest.depth
                ):
                    approach.nearest, approach.distance = node, distance
        for alarm in probes.alarms:
            if alarm not in self.settled and depth <= self.alarms.get(alarm, node).depth:
                self.alarms[alarm] = node
        return node

    def _cover(self, node: Node, features: frozenset[Hashable]) -> None:
        self.seen |= features
        if node.depth >= self._deployed_at:
            self.covering.append((node, features))
        for feature, _, _ in self.engine.probes.comparisons:
            if feature ^ 1 in self.seen:
                self._approaches.pop(feature ^ 1, None)
            elif feature in features:
                self._approaches[feature] = Approach(node, math.inf, node)

    def _round(self) -> None:
        chance = self._chance()
        if chance < 0.3 and self._approaches:
            feature, approach = min(
                (self._pick(pool := list(self._approaches.items())), self._pick(pool), pool[-1]),
                key=lambda each: each[1].nearest.visits,
            )
            approach.nearest.visits += 1
            if chance < 0.2:
                self._vary(approach.nearest, feature)
            else:
                self._extend(approach.nearest.base)
        elif chance > 0.98 or not self.kept:
            self._extend(self._start)
        elif chance < 0.45:
            self._vary(self._least_visited(self.kept))
        else:
            self._extend(self._least_visited((chance > 0.7 and self._states.nodes) or self.kept).base)

    def _least_visited(self, nodes: Sequence[Node]) -> Node:
        node = min(self._pick(nodes), self._pick(nodes), nodes[-1], key=lambda each: each.visits)
        node.visits += 1
        return node

    def _extend(self, base: Node) -> None:
        menu, chance = self._menu, self._chance
        base = base if self.is_deployed(base) else self._start
        if not self.is_deployed(base):
            base = self._try(self._start, menu.deployment()).base
        if not self.is_deployed(base) or not menu:
            return
        for _ in range(self._pick(_BURSTS)):
            if base.depth >= _DEEPEST:
                return
            node = self._try(base, self._next_action(base))
            if node.comparisons and chance() < 0.1:
                node = self._vary_once(
                    node, 1, node.comparisons[-self._pick((1, 1, 0, len(node.comparisons) // 2))]
                )
            base = node.base

    def _next_action(self, base: Node) -> Action:
        """Now and then the last one again, or one that has found something elsewhere."""
        if (chance := self._chance()) < 0.25:
            action = (base if chance < 0.08 else self._pick(self.kept)).action
            if action and not isinstance(action, SetUp):
                return at_clock(action, base.clock)
        return self._menu.action(base.clock)

    def _vary(self, node: Node, feature: int | None = None) -> None:
        aimed = [each for each in node.comparisons if each[0] == feature] or node.comparisons
        for _ in range(4):
            if (chance := self._chance()) < 0.3:
                self._rearrange(node)
            else:
                self._vary_once(
                    node, self._pick(_REACHES), self._pick(aimed) if aimed and chance < 0.7 else None
                )

    def _rearrange(self, node: Node) -> None:
        """Puts in an action, leaves one out, or does both."""
        above, actions = self._changeable(node, 1 + int(self._chance() * self._pick(_REACHES)))
        if actions and self._menu and self.is_deployed(above) and node.depth < _DEEPEST:
            new = self._next_action(above)
            self.follow(self._pick(([new, *actions], [new, *actions[1:]], actions[1:])), above)

    def _vary_once(self, node: Node, reach: int, comparison: Comparison | None) -> Node:
        above, actions = self._changeable(node, reach)
        if not actions:
            return node
        if comparison and comparison[1] is not None:
            change = variations.towards(self._menu, actions, comparison)
        else:
            change = variations.at_random(self._menu, actions)
        if change is None:
            return node
        at, action = change
        return self.follow((action, *actions[at + 1 :]), node.tail(len(actions) - at)[0] if at else above)

    def _changeable(self, node: Node, reach: int) -> tuple[Node, list[Action]]:
        """A deployment is slow, so it is seldom varied for the sake of a later call."""
        deploys = node.depth <= self._deployed_at or self._chance() < 0.2
        return node.tail(min(reach, node.depth - (self._fixed if deploys else self._deployed_at)))

    def _ask_if_stuck(self, now: int) -> bool:
        """Each question that brings no news makes the next wait longer."""
        if now < max(self._last_news + _PATIENCE, self._last_question + _PATIENCE // 2, self._rests_until):
            return False
        if now < self._last_question + min(_PATIENCE * self._vain_questions, _LONGEST_PATIENCE):
            return False
        sites = self.engine.probes.sites
        goals = [
            (approach.attempts, -approach.nearest.depth, feature)
            for feature, approach in self._approaches.items()
            if sites[feature // 2].comparison or (sites[feature // 2].claim is not None and feature % 2)
        ]
        if goals and (min(goals)[0] == 0 or self._chance() < 0.5):
            self._ask_about_a_site(min(goals)[2])
        else:
            self._ask_about_a_state()
        self._last_question = self.work
        return True

    def _ask_about_a_site(self, feature: int) -> None:
        from proofforge.testkit.fuzz.search import solving  # The solver is slow to import.

        approach, site = self._approaches[feature], self.engine.probes.sites[feature // 2]
        node = approach.latest if approach.attempts % 4 == 3 else approach.nearest
        reach = _SOLVED_REACHES[approach.attempts % len(_SOLVED_REACHES)]
        approach.attempts += 1
        if node.action and addressee(node.action)[0] == site.contract:
            self._ask(node, reach, solving.reaching(site, not feature % 2), lambda: feature ^ 1 in self.seen)

    def _ask_about_a_state(self) -> None:
        """Code that all states share shows no new branch, so this asks for a new value of a variable."""
        from proofforge.testkit.fuzz.search import solving

        if not (self.kept and self._menu):
            return
        base = self._pick((*[self._newest_state] * 3, self._pick(self.kept))).base
        kept = len(self.kept)
        for _ in range(4 if self.is_deployed(base) else 0):
            action = self._menu.action(base.clock)
            goal = solving.leaving(self._states.known(addressee(action)[0]))
            if self._ask(
                Node(base, action, base.state, base.depth + 1), 1, goal, lambda: len(self.kept) > kept
            ):
                return

    def _ask(self, node: Node, reach: int, goal: "Goal", is_reached: Callable[[], bool]) -> bool:
        """Whether it got as far as the solver."""
        from proofforge.testkit.fuzz.search import solving

        above, actions = self._changeable(node, reach)
        if not actions:
            return False
        (storage, contracts, *_), contract = above.state, addressee(actions[-1])[0]
        if contract not in self.engine.modules:
            return False
        module = contracts[contract].module if contract in contracts else self.engine.modules[contract]
        if id(module) not in self._subjects:
            self._subjects[id(module)] = solving.marked(module)

        def confirm(steps: Steps) -> bool:
            self.follow(steps, above)
            return is_reached()

        subject = self._subjects[id(module)]
        ending = solving.solve_for(goal, subject, self._menu, storage, above.clock, actions, confirm)
        if ending is solving.Ending.OBVIOUS:
            return False
        self.questions += 1
        self.answers += ending is solving.Ending.ANSWERED
        self._vain_questions += ending is not solving.Ending.ANSWERED
        self._solver_work += _HARD_WORK if ending is solving.Ending.TOO_HARD else _SOLVER_WORK
        if ending is solving.Ending.TOO_HARD:
            self._rests_until = self.work + _REST
        return True
