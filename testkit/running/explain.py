"""Puts a failed run into words: the first step that differs, with every chain's outcome side by side."""

from proofforge.testkit.running.results import CLAIM, Run, SourceLine


def explain(run: Run) -> str:
    """The whole account of why `run` did not pass, or passed with something unchecked."""
    difference = run.difference
    if difference is None:
        return run.reason or "\n".join(str(each) for each in run.unchecked if each.required)
    is_claim = difference.aspect == CLAIM
    found_by = "but" if is_claim else run.column
    width = max(len(name) for name in (difference.against, found_by, *difference.outcomes))
    lines = [
        run.reason,
        *(f"  port {port}" for port in run.ports),
        *_quote(difference.scenario_line),
        *_quote(difference.contract_line),
        "",
        f"  {difference.against:<{width}}  {difference.expected}",
        f"  {found_by:<{width}}  {difference.actual}",
    ]
    if difference.outcomes:
        lines += ["", "  that step, side by side:"]
        lines += [
            f"{'>' if name == run.column else ' '} {name:<{width}}  {outcome}"
            for name, outcome in difference.outcomes.items()
        ]
    return "\n".join(lines)


def _quote(source: SourceLine | None) -> list[str]:
    return [f"  --> {source.path}:{source.line}: {source.text.strip()}"] if source else []
