"""Fuzzes files or random contracts within a budget, writes each finding's replay, and gives the results."""

import hashlib
import itertools
import re
import time
import traceback
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from random import Random
from typing import Any, Final

from proofforge.compiler.build.output_folders import is_replaceable
from proofforge.compiler.contract.diagnostics import Refusal
from proofforge.harnesses.protocol import ExecutorCrash, Unavailable
from proofforge.testkit.fuzz.campaign import Campaign, Finding, ReferenceTimedOut, claim_judges
from proofforge.testkit.fuzz.corpus import Corpus
from proofforge.testkit.fuzz.entrants import Entrants, NothingToFuzz, entrants, run_of, why_unavailable
from proofforge.testkit.fuzz.guide import Guide
from proofforge.testkit.fuzz.random_contracts import fuzz_contracts
from proofforge.testkit.fuzz.replay import Extras, rejects_of, write_replay
from proofforge.testkit.fuzz.sequences import (
    contract_case,
    fuzz_sequences,
    menu_for,
    scenario_case,
    with_upgrades,
)
from proofforge.testkit.fuzz.trial import AgainstClaims, InCPython, Judge, OnChain
from proofforge.testkit.messages.errors import UsageError
from proofforge.testkit.messages.paths import shown
from proofforge.testkit.running.ported import ports_left_out, waiver_results
from proofforge.testkit.running.results import (
    REFERENCE,
    FindingResult,
    FuzzResult,
    FuzzRun,
    SearchResult,
    Status,
)
from proofforge.testkit.running.selection import Lane, Settings
from proofforge.testkit.running.subject import ContractsRefused
from proofforge.testkit.scenario import is_scenario
from proofforge.testkit.scenario.load import find_scenarios, without_output

DEFAULT_EXAMPLES: Final = 50

_DEFINES_A_CONTRACT = re.compile(rb"(?m)^class \w+\([^)]*\bContract\b")


@dataclass(frozen=True)
class Source:
    path: Path | None = None
    """None for random contracts."""
    named: bool = True
    """The user named it, and not only its folder."""


def find_sources(paths: Sequence[Path], output: Path) -> list[Source]:
    """A folder gives its scenarios, and its contracts if the user has written none. Raises `UsageError`."""
    found: dict[Path, Source] = {}
    for path in paths:
        if not path.is_dir():
            found[path.resolve()] = Source(path)
            continue
        sources = (file for file in sorted(path.glob("*.py")) if file.is_file())
        contracts = [file for file in sources if _DEFINES_A_CONTRACT.search(file.read_bytes())]
        try:
            files = find_scenarios([path])
        except UsageError:
            if not contracts:
                raise
            files = []
        # Findings, counterexamples and the scenarios of mutants must not take the contracts' place.
        if all(file.parent != path and is_replaceable(file) for file in files):
            files += contracts
        for file in without_output(files, output, [path]) or files:
            found.setdefault(file.resolve(), Source(file, named=False))
    return list(found.values())


@dataclass(frozen=True)
class Plan:
    lanes: Sequence[Lane]
    settings: Settings
    seed: int
    folder: Path
    """Where findings go."""
    examples: int | None = None
    """For each source."""
    seconds: float | None = None
    """For all sources together."""
    targets_named: bool = False
    corpus: Path | None = None
    """The folder in which each source's corpus is kept."""
    upgrades: Sequence[Path] = ()
    """Versions to which a sequence may take the main contract, in order."""

    @property
    def most_examples(self) -> int | None:
        return self.examples or (DEFAULT_EXAMPLES if self.seconds is None else None)


def fuzz(
    sources: Sequence[Source], plan: Plan, tick: Callable[[str], None], say: Callable[[str], None]
) -> Iterator[FuzzResult]:
    """`tick` hears of each example, and `say` of each finding as it is made."""
    started = time.monotonic()
    for done, source in enumerate(sources):
        now, deadline = time.monotonic(), None
        if plan.seconds is not None:
            deadline = now + (started + plan.seconds - now) / (len(sources) - done)
        yield _Session(source, plan, deadline, tick, say).result()


class _NoTargetLeft(Exception):
    """Of a file that the user named."""


class _Session:
    """The fuzzing of one source."""

    def __init__(
        self,
        source: Source,
        plan: Plan,
        deadline: float | None,
        tick: Callable[[str], None],
        say: Callable[[str], None],
    ) -> None:
        self._source, self._plan, self._deadline, self._tick, self._say = source, plan, deadline, tick, say
        self._path = shown(source.path) if source.path else None
        self._campaign = Campaign(self._keep)
        self._judges: list[Judge] = []
        self._left_out: list[FuzzRun] = []
        self._findings: dict[str, FindingResult] = {}
        self._ports_left_out: list[str] = []
        self._standard = REFERENCE
        self._search: SearchResult | None = None
        self._in_vain: str | None = None

    def result(self) -> FuzzResult:
        started, ending = time.monotonic(), self._carry_out()
        campaign = self._campaign
        judges = self._judges
        if broken := [each.judge for each in campaign.findings if isinstance(each.judge, AgainstClaims)]:
            judges = [*broken, *(judge for judge in judges if not isinstance(judge, AgainstClaims))]
        # Where it ended early, finding nothing is no pass.
        judges = [judge for judge in judges if not ending or str(judge) in self._findings]
        return FuzzResult(
            path=self._path,
            seed=self._plan.seed,
            examples=campaign.examples,
            cases=campaign.cases,
            calls=campaign.calls,
            succeeded=campaign.succeeded,
            touched_state=campaign.touched_state if campaign.sees_state else None,
            dropped=campaign.dropped,
            search=self._search,
            seconds=round(time.monotonic() - started, 3),
            runs=[*map(self._run, judges), *self._left_out],
            ports_left_out=self._ports_left_out,
            **ending,
        )

    def _carry_out(self) -> dict[str, Any]:
        """Returns why it ended early, if it did."""
        try:
            if self._source.path:
                self._fuzz_file(self._source.path)
            else:
                self._fuzz_random_contracts()
        except NothingToFuzz as cause:
            if self._source.named:
                return {"error": str(cause)}
            self._left_out += cause.left_out
            return {"skipped": str(cause)}
        except _NoTargetLeft:
            return {"stopped": "nothing was fuzzed, since no target is left"}
        except Refusal as refusal:
            return {"stopped": refusal.render()}
        except ContractsRefused as refused:
            return {"stopped": str(refused)}
        except (UsageError, Unavailable) as error:
            return {"error": str(error)}
        except (ReferenceTimedOut, ExecutorCrash) as error:
            return {"stopped": f"fuzzing stopped: {error}"}
        except OSError:
            raise
        except Exception:
            return {"stopped": f"a fault in ProofForge\n{traceback.format_exc()}", "internal": True}
        return {}

    def _fuzz_file(self, path: Path) -> None:
        plan, settings = self._plan, self._plan.settings
        if path.suffix.lower() == ".toml" or is_scenario(path):
            base = scenario_case(path, settings)
        else:
            base = contract_case(path, settings.options)
        base = replace(with_upgrades(base, plan.upgrades), time_limit=settings.time_limit)
        if base.scenario:
            self._ports_left_out = ports_left_out(base.scenario, base.ports)
        found = entrants(base, plan.lanes, settings, insisted=plan.targets_named and self._source.named)
        self._judges, self._left_out = [*found.judges], found.left_out
        if found.base.baseline:
            self._standard = run_of(found.base.baseline, Status.PASSED).column
        if self._source.named and not found.judges:
            if any(run.status is Status.FAILED for run in found.left_out):
                return
            if plan.lanes or not claim_judges(found.base):
                raise _NoTargetLeft
        if found.judges or (not plan.lanes and claim_judges(found.base)):
            self._judges[:0] = claim_judges(found.base)
            self._fuzz_sequences(path, found)

    def _fuzz_sequences(self, path: Path, found: Entrants) -> None:
        plan, base, guide = self._plan, found.base, None
        if not base.baseline and base.interfaces.keys() <= base.modules.keys():
            corpus = Corpus(plan.corpus, path, plan.seed, base.all_modules.values()) if plan.corpus else None
            guide = Guide(base, menu_for(base, Random(f"search {plan.seed}"), base.cast), corpus)
        try:
            fuzz_sequences(self._campaign, base, found.judges, plan.seed, self._examples(), guide)
        finally:
            self._search = guide.close() if guide else None
        if guide and not found.judges and not guide.tested:
            self._in_vain = "no call put a claim to the test; fuzz a scenario whose steps reach one"

    def _fuzz_random_contracts(self) -> None:
        plan, lanes = self._plan, []
        for lane in plan.lanes:
            if missing := why_unavailable(lane):
                self._left_out.append(run_of(OnChain(lane, True), Status.UNAVAILABLE, missing))
            else:
                lanes.append(lane)
        self._judges = [InCPython(), *(OnChain(lane, level) for lane in lanes for level in (False, True))]
        options, time_limit = plan.settings.options, plan.settings.time_limit
        fuzz_contracts(self._campaign, lanes, options, plan.seed, self._examples(), time_limit)
        if lanes and self._campaign.why_unchecked(InCPython()):  # It is only a by-product of such a run.
            del self._judges[0]

    def _examples(self) -> Iterator[None]:
        """At least one, however short the time."""
        for _ in itertools.islice(itertools.count(), self._plan.most_examples):
            self._tick(self._path or "random contracts")
            yield
            if self._deadline is not None and time.monotonic() >= self._deadline:
                return

    def _keep(self, finding: Finding) -> None:
        self._say(str(finding))  # first, so that it is not lost if the folder cannot be written
        case, judge = finding.case, finding.judge
        self._findings[str(judge)] = finding.result
        what = (case.source or self._path, case.steps, *[str(judge)] * isinstance(judge, AgainstClaims))
        digest = hashlib.sha256(repr(what).encode()).hexdigest()
        # Otherwise a target that refuses the contract would fail the replay even once the claim holds.
        extras = Extras(rejects=rejects_of(case) if isinstance(judge, AgainstClaims) else {})
        path = write_replay(
            case, judge.expected(case), finding.title, self._plan.folder, f"finding_{digest[:8]}", extras
        )
        self._say(f"  replay:   {path}\n")
        written = {"replay": shown(path), "scenario": path.read_text(encoding="utf-8")}
        self._findings[str(judge)] = finding.result.model_copy(update=written)

    def _run(self, judge: Judge) -> FuzzRun:
        campaign, name = self._campaign, str(judge)
        finding = self._findings.get(name)
        reason = finding.title if finding else campaign.why_unchecked(judge) or self._in_vain
        return run_of(
            judge,
            Status.FAILED if reason else Status.PASSED,
            reason or "",
            compared_with=self._standard,
            compared=campaign.judged[name],
            refused={limit: count for (who, limit), count in campaign.refused.items() if who == name},
            omitted=campaign.left_out.get(name, []),
            withheld=campaign.withheld[name].total(),
            never_sent=sorted(campaign.withheld[name].keys() - campaign.sent[name]),
            waivers=waiver_results(campaign.waivers[name]),
            unchecked=list(campaign.unchecked[name].values()),
            finding=finding,
        )
