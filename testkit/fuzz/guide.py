"""The guided search as one fuzzing run uses it: a stretch for each example, and a corpus between runs."""

from collections import Counter
from collections.abc import Callable
from typing import Final

from proofforge.testkit.fuzz.actions import Steps
from proofforge.testkit.fuzz.corpus import Corpus
from proofforge.testkit.fuzz.menu import Menu
from proofforge.testkit.fuzz.search.engine import Engine
from proofforge.testkit.fuzz.search.extracts import Covering, Extracts
from proofforge.testkit.fuzz.search.hunt import Hunt
from proofforge.testkit.fuzz.search.probes import Alarm
from proofforge.testkit.fuzz.trial import Case
from proofforge.testkit.messages.paths import shown
from proofforge.testkit.running.results import SearchResult

# Stretches grow, so that a short run is quick and a long one spends its time on the search, not on the VMs.
_WORK_STEP: Final = 250
_MOST_WORK: Final = 20_000
_MOST_FALSE_ALARMS: Final = 20


class Guide:
    def __init__(self, base: Case, menu: Menu, corpus: Corpus | None) -> None:
        self._base, self._menu, self._corpus = base, menu, corpus
        self._hunt = hunt = Hunt(Engine(base.all_modules, base.upgrades), menu, base.steps)
        self._extracts = Extracts(hunt.engine)
        self._stretches = self._resumed = self._handed_out = 0
        self._waiting: list[Covering] = []
        self._false_alarms: Counter[Alarm] = Counter()
        self._broken: list[Steps] = []
        for steps in corpus.sequences(base.cast) if corpus else ():
            hunt.resume(steps)
            self._resumed += 1
        self._inherited = len(hunt.covering)
        sites = hunt.engine.probes.sites
        self._claims = dict.fromkeys((site.contract, site.claim[1]) for site in sites if site.claim)

    @property
    def has_claims_left(self) -> bool:
        return bool(self._claims.keys() - self._hunt.settled)

    @property
    def tested(self) -> set[Alarm]:
        """The claims that some call has put to the test."""
        sites = enumerate(self._hunt.engine.probes.sites)
        hit = (site for at, site in sites if {2 * at, 2 * at + 1} & self._hunt.seen)
        return {(site.contract, site.claim[1]) for site in hit if site.claim}

    def search(self, confirm: Callable[[Steps, Alarm], bool]) -> None:
        """`confirm` is given each sequence that seems to break a claim, and says whether it does."""
        hunt = self._hunt
        self._stretches += 1
        least = min(_WORK_STEP * self._stretches, _MOST_WORK)
        hunt.search(least, min(least * 8, _MOST_WORK))
        for alarm in list(hunt.alarms):
            steps = self._extracts.shortened(hunt.alarms.pop(alarm).steps, alarm)
            if is_broken := confirm(steps, alarm):
                self._broken.append(steps)
            self._false_alarms[alarm] += not is_broken
            if is_broken or self._false_alarms[alarm] > _MOST_FALSE_ALARMS:
                hunt.settled.add(alarm)

    def unreplayed(self) -> Steps:
        """A sequence that reaches what none that it gave before does. Empty if there is none."""
        self._waiting += self._hunt.covering[self._handed_out :]
        self._handed_out = len(self._hunt.covering)
        return self._extracts.packed(self._waiting) if self._waiting else ()

    def any_start(self) -> Steps:
        """Half the time, a way to some state that the search has found. Otherwise empty."""
        dice, kept = self._menu.dice, self._hunt.kept
        node = dice.pick(kept).base if kept and dice.random.random() < 0.5 else None
        return node.steps if node and self._hunt.is_deployed(node) else ()

    def close(self) -> SearchResult:
        hunt, corpus, warnings = self._hunt, self._corpus, []
        if corpus:
            found = (node.steps for node, _ in hunt.covering[self._inherited :])
            warnings = corpus.add(self._base.cast, [*found, *self._broken])
        sites, tested = enumerate(hunt.engine.probes.sites), self.tested
        outcomes = {2 * at + outcome for at, site in sites if site.comparison for outcome in (0, 1)}
        return SearchResult(
            calls=hunt.calls,
            outcomes=len(outcomes),
            outcomes_reached=len(outcomes & hunt.seen),
            questions=hunt.questions,
            answers=hunt.answers,
            resumed=self._resumed,
            corpus=shown(corpus.path) if corpus else None,
            untested=[f"{each[1].role} `{each[1].text}`" for each in self._claims if each not in tested],
            warnings=warnings,
        )
