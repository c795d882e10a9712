"""The fuzzer's results in words and rows, for every format."""

from collections.abc import Iterator, Sequence

from proofforge.testkit.running.results import (
    MOST_STATEMENTS,
    FuzzResult,
    FuzzRun,
    Results,
    SearchResult,
    Status,
)

COLUMNS = ("fuzzed", "seed", "examples", "column", "status", "cases compared", "notes")
_LEFT_OUT = "`targets` leaves its port out"


def count_findings(fuzzing: Sequence[FuzzResult]) -> str:
    count = sum(run.finding is not None for result in fuzzing for run in result.runs)
    return f"{count} finding{'s' * (count != 1)}"


def render_fuzzing(result: FuzzResult, *, titled: bool) -> str:
    """For a terminal: how far the calls got, and what each target compared."""
    if result.skipped:
        return f"{result.title}: skipped, since {result.skipped}"
    if not result.cases:
        return ""
    calls = max(1, result.calls)
    head = f"{result.cases:,} case{'s' * (result.cases != 1)}, {result.calls:,} calls"
    head += f": {result.succeeded / calls:.0%} succeeded"
    if result.touched_state is not None:
        head += f", {result.touched_state / calls:.0%} succeeded and touched state"
    lines = [f"{result.title}: {head}" if titled else head]
    if search := result.search:
        lines.append(f"  {_searched(search)}")
        lines += (f"    {note}" for note in _search_notes(search))
    if result.dropped:
        lines.append(f"  {result.dropped:,} more dropped for running over {MOST_STATEMENTS:,} statements")
    for run in (run for run in result.runs if run.compared or run.refused):
        lines.append(f"  {run.name}: " + ", ".join([f"{run.compared:,} compared", *_refusals(run)]))
        lines += (f"    {note}" for note in (*_gaps(run), *run.waivers))
    return "\n".join(lines)


def _searched(search: SearchResult) -> str:
    resumed = f", from {search.resumed:,} stored sequences" if search.resumed else ""
    solved = f"; the solver answered {search.answers:,} of {search.questions:,}" if search.questions else ""
    reached = f"{search.outcomes_reached:,} of {search.outcomes:,} outcomes of comparisons reached"
    return f"searched {search.calls:,} calls{resumed}: {reached}{solved}"


def _search_notes(search: SearchResult) -> Iterator[str]:
    yield from (f"not checked, since no call put it to the test: {claim}" for claim in search.untested)
    yield from search.warnings


def why_not_fuzzed(result: FuzzResult) -> list[str]:
    """For a terminal: the runs that neither passed nor found anything, grouped by their cause."""
    alike: dict[tuple[Status, str], list[str]] = {}
    for run in result.runs:
        if run.status is not Status.PASSED and run.finding is None:
            alike.setdefault((run.status, run.reason), []).append(run.name)
    for chain in result.ports_left_out:
        alike.setdefault((Status.INAPPLICABLE, _LEFT_OUT), []).append(chain)
    return [
        f"error: nothing was fuzzed for {', '.join(names)}: {reason}\n  in {result.title}"
        if status is Status.FAILED
        else f"{result.title} is not fuzzed for {', '.join(names)} ({status}): {reason}"
        for (status, reason), names in alike.items()
    ]


def notes(run: FuzzRun) -> list[str]:
    return [*_refusals(run), *_gaps(run)]


def _refusals(run: FuzzRun) -> Iterator[str]:
    return (f"{count:,} refused for {limit}" for limit, count in run.refused.items())


def _gaps(run: FuzzRun) -> Iterator[str]:
    yield from map(str, run.unchecked)
    if run.omitted:
        yield f"not checked, since a port omits them: {', '.join(run.omitted)}"
    if run.withheld:
        yield f"{run.withheld:,} calls withheld, which a port assumes away or cannot be sent"
    if run.never_sent:
        yield f"not checked, since every call was withheld: {', '.join(run.never_sent)}"


def account(result: FuzzResult, run: FuzzRun) -> str:
    """The whole of why a run did not pass."""
    if run.status is Status.PASSED:  # which only a strict run objects to
        cause = "every call was withheld" if run.never_sent else "no call put it to the test"
        return f"not checked, since {cause}: {', '.join(result.passed_over(run))}"
    if (finding := run.finding) is None:
        return f"nothing was fuzzed: {run.reason}"
    again = f"--seed {result.seed} --examples {result.examples}"
    return f"{finding}\n  found by: {again}\n  replay:   {finding.replay}\n\n{finding.scenario}".rstrip()


def problems(results: Results) -> list[tuple[str, str]]:
    """A title and an account for each finding, and for each file or run that failed otherwise."""
    found = []
    for result in results.fuzzing:
        if cause := result.error or result.stopped:
            found.append((f"fuzzing {result.title}", cause))
        failing = result.failing_runs(strict=False)
        found += [(f"fuzzing {result.title} on {run.column}", account(result, run)) for run in failing]
    return found


def rows(results: Results) -> list[list[str]]:
    """Under `COLUMNS`."""
    found = []
    for result in results.fuzzing:
        start = [result.title, str(result.seed), f"{result.examples:,}"]
        if cause := result.error or result.stopped or result.skipped:
            found.append(
                [*start, "", "skipped" if result.skipped else "failed", "", cause.partition("\n")[0]]
            )
        if search := result.search:
            found.append([*start, "search", "", "", "; ".join([_searched(search), *_search_notes(search)])])
        for run in result.runs:
            said = "; ".join(filter(None, [run.reason.partition("\n")[0], *notes(run)]))
            found.append([*start, run.column, str(run.status), f"{run.compared:,}", said])
        found += [[*start, chain, "skipped", "", _LEFT_OUT] for chain in result.ports_left_out]
    return found
