"""What `mutate` found, in words and rows, for every format."""

from collections import Counter
from collections.abc import Iterator, Sequence

from proofforge.testkit.running.results import Fate, Killer, MutantResult, MutationResult, Results

COLUMNS = ("contract", "score", "killed", "by claims", "survived", "equivalent", "notes")
SURVIVOR_COLUMNS = ("place", "original", "mutant", "how it differs", "scenario")


def say_score(*results: MutationResult) -> str:
    """Rounded down, so that only a contract without survivors has 100%."""
    fates = Counter(each.status for result in results for each in result.mutants)
    counted = fates[Fate.KILLED] + fates[Fate.SURVIVED]
    return f"{100 * fates[Fate.KILLED] // counted}%" if counted else "none"


def say_overall(results: Sequence[MutationResult]) -> str:
    return f"mutation score {say_score(*results)}" if results else ""


def tally(result: MutationResult) -> str:
    killed, by_claims, survived, equivalent = _counts(result)
    caught = f"{killed} killed" + f" ({by_claims} by claims)" * bool(by_claims)
    return f"{caught}, {survived} survived, {equivalent} equivalent; score {say_score(result)}"


def render_mutation(result: MutationResult) -> str:
    """For a terminal: each mutant that was not killed, and then the score."""
    blocks = ["\n".join(_account(each)) for each in result.mutants if each.status is not Fate.KILLED]
    return "\n".join([*blocks, f"{result.path}: {tally(result)}"])


def _account(mutant: MutantResult) -> Iterator[str]:
    yield f"{mutant.status:<10}  {mutant.path}:{mutant.line}: `{mutant.original}` -> `{mutant.replacement}`"
    if mutant.status is Fate.SURVIVED:
        yield from (f"    {line}" for line in (*mutant.calls, mutant.reason))
        yield from [f"    scenario: {mutant.scenario}"] * bool(mutant.scenario)


def _counts(result: MutationResult) -> tuple[int, int, int, int]:
    fates = Counter(each.status for each in result.mutants)
    by_claims = sum(each.killed_by is Killer.CLAIM for each in result.mutants)
    return fates[Fate.KILLED], by_claims, fates[Fate.SURVIVED], fates[Fate.EQUIVALENT]


def rows(results: Results) -> list[list[str]]:
    """Under `COLUMNS`."""
    return [
        [each.path, say_score(each), *map(str, _counts(each)), "; ".join(each.warnings)]
        for each in results.mutation
    ]


def survivor_rows(results: Results) -> list[list[str]]:
    """Under `SURVIVOR_COLUMNS`."""
    return [
        [f"{m.path}:{m.line}", m.original, m.replacement, "; ".join([*m.calls, m.reason]), m.scenario or ""]
        for each in results.mutation
        for m in each.mutants
        if m.status is Fate.SURVIVED
    ]
