"""Results for a terminal: a scenario's runs with each step's cost, and what its other builds showed."""

from textwrap import indent

from proofforge.reports import summary
from proofforge.reports.baseline import Changes
from proofforge.reports.text import table
from proofforge.testkit.running.results import Profile, Run, ScenarioResult, Status, StepResult

_MOST_LISTED = 20


def render_scenario(scenario: ScenarioResult, *, costs: bool = True) -> str:
    """A line for each run, then the costs, the other builds and each failure."""
    rows = [[run.column, str(run.status), _remark(run)] for run in scenario.runs]
    blocks = [table(rows[0], rows[1:])] if rows else ["none of its `targets` was chosen"]
    blocks += filter(None, ["\n".join(note_lines(scenario.runs))])
    if costs:
        blocks += filter(None, [_cost_table(scenario.runs), "\n".join(variant_lines(scenario))])
    blocks += inspection_blocks(scenario)
    blocks += [_profile(run, run.profile) for run in scenario.runs if run.profile]
    blocks += [f"{failure.where}: {failure}" for failure in summary.failures(scenario)]
    return f"{scenario.path}\n" + indent("\n\n".join(blocks), "  ")


def inspection_blocks(scenario: ScenarioResult) -> list[str]:
    """Each step's tree, which holds its prints, or else only those."""
    return [
        f"{step.title}{'' if step.tree else ' printed'}:\n"
        + indent(step.tree or step.printed.rstrip("\n"), "  ")
        for step in (scenario.inspection.steps if scenario.inspection else ())
    ]


def _profile(run: Run, profile: Profile) -> str:
    total = sum(row.cost for row in profile.rows)
    rows = [
        [
            f"{row.cost:,}",
            f"{row.cost / (total or 1):.1%}",
            f"{row.source.path}:{row.source.line}: {row.source.text.strip()}" if row.source else row.what,
        ]
        for row in profile.rows
    ]
    title = f"{run.column}: {profile.note or 'by source line'}"
    return f"{title}\n{table([run.cost_unit, 'share', ''], rows, figures=range(2))}" if rows else title


def _remark(run: Run) -> str:
    if run.status is Status.PASSED:
        return "" if run.code_bytes is None else f"{run.code_bytes:,} bytes"
    return run.reason.partition("\n")[0]


def note_lines(runs: list[Run]) -> list[str]:
    return [*port_lines(runs), *waiver_lines(runs), *address_lines(runs), *unchecked_lines(runs)]


def address_lines(runs: list[Run]) -> list[str]:
    own = ", ".join(run.column for run in runs if run.own_addresses)
    return [f"{own}: {summary.OWN_ADDRESSES}"] if own else []


def port_lines(runs: list[Run]) -> list[str]:
    """Which prebuilt artifact ran where, and what it was held against."""
    return [
        f"{run.column}: ran {port}, against {summary.standard(run)}" for run in runs for port in run.ports
    ]


def waiver_lines(runs: list[Run]) -> list[str]:
    return [f"{run.column}: {waiver}" for run in runs for waiver in run.waivers]


def unchecked_lines(runs: list[Run]) -> list[str]:
    return [f"{run.column}: {each}" for run in runs for each in run.unchecked]


def _cost_table(runs: list[Run]) -> str:
    measured = [run for run in runs if any(step.cost is not None for step in run.steps)]
    if not measured:
        return ""
    longest = max((run.steps for run in measured), key=len)
    names = [run.chain for run in measured]
    head = [f"{r.chain if names.count(r.chain) == 1 else r.column} {r.cost_unit}".strip() for r in measured]
    rows = [["deploy", *(_cost(run.deploy) for run in measured)]]
    for number, step in enumerate(longest):
        title = f"{number + 1} {step.call}" + (f" x{step.repeat}" if step.repeat > 1 else "")
        costs = (_cost(run.steps[number] if number < len(run.steps) else None) for run in measured)
        rows.append([title + ("" if step.fails is None else " (fails)"), *costs])
    return table(["step", *head], rows, figures=range(1, len(head) + 1))


def _cost(step: StepResult | None) -> str:
    return "-" if step is None or step.cost is None else f"{step.cost:,}"


def variant_lines(scenario: ScenarioResult) -> list[str]:
    """Which other builds gave the same trace, and what the allocators counted."""
    lines = []
    for run in scenario.runs:
        if plain := [variant.name for variant in run.variants if variant.memory is None]:
            lines.append(f"{run.column}: the same trace with {', '.join(plain)}")
        lines += [
            f"{run.column}: {variant.name}: {memory.allocations:,} allocations, {memory.reuses:,} reuses, "
            f"{memory.deallocations:,} deallocations, peak {memory.peak_bytes:,} bytes"
            for variant in run.variants
            if (memory := variant.memory)
        ]
    return lines


def render_changes(changes: Changes) -> str:
    lines = ["since the baseline:" if changes.sections() else "nothing changed since the baseline"]
    for title, listed in changes.sections():
        more = [f"and {len(listed) - _MOST_LISTED} more"] if len(listed) > _MOST_LISTED else []
        lines += [f"  {title}:", *(f"    {line}" for line in [*listed[:_MOST_LISTED], *more])]
    return "\n".join(lines)
