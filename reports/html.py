"""Results as one HTML page that needs no network and runs no script."""

from dataclasses import dataclass

from jinja2 import Environment, PackageLoader, StrictUndefined

from proofforge.reports import fuzzing, mutation, summary
from proofforge.reports.baseline import Changes
from proofforge.reports.text import printable
from proofforge.testkit.running.explain import say_story
from proofforge.testkit.running.results import Results, Run, ScenarioResult, Status


@dataclass(frozen=True)
class Chart:
    title: str
    unit: str
    bars: dict[str, int]


def render_html(results: Results, changes: Changes | None = None) -> str:
    environment = Environment(
        loader=PackageLoader("proofforge.reports"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters["thousands"] = "{:,}".format
    page = environment.get_template("report.html.jinja").render(
        results=results,
        changes=changes,
        summary=summary,
        fuzzing=fuzzing,
        mutation=mutation,
        say_story=say_story,
        size_charts=_size_charts,
        cost_charts=_cost_charts,
    )
    return printable(page)


def _size_charts(results: Results) -> list[Chart]:
    """A chart for each chain, with a bar for each scenario's contract."""
    sizes: dict[str, dict[str, int]] = {}
    for scenario, run in results.runs():
        if run.code_bytes is not None:
            title = run.chain if run.optimization == 1 else f"{run.chain} -O{run.optimization}"
            sizes.setdefault(title, {})[summary.label(results, scenario)] = run.code_bytes
    return [Chart(title, "bytes", bars) for title, bars in sorted(sizes.items())]


def _cost_charts(scenario: ScenarioResult) -> list[Chart]:
    """A chart for each executor that measures cost. Units differ, so chains never share a scale."""
    charts = (
        Chart(r.column, r.cost_unit, _worst_costs(r)) for r in scenario.runs if r.status is Status.PASSED
    )
    return [chart for chart in charts if chart.bars]


def _worst_costs(run: Run) -> dict[str, int]:
    worst: dict[str, int] = {}
    for step in run.steps:
        if step.cost is not None and step.fails is None:
            worst[step.call] = max(step.cost, worst.get(step.call, 0))
    return worst
