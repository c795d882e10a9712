"""Puts a failed run into words: the first step that differs, with every chain's outcome side by side."""

from proofforge.testkit.running.results import CLAIM, Run, SourceLine, Story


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
    if story := say_story(difference.story):
        lines += ["", *(f"  {line}" for line in story)]
    if difference.outcomes:
        lines += ["", "  that step, side by side:"]
        lines += [
            f"{'>' if name == run.column else ' '} {name:<{width}}  {outcome}"
            for name, outcome in difference.outcomes.items()
        ]
    return "\n".join(lines)


def say_story(story: Story | None) -> list[str]:
    if story is None:
        return []
    lines = ["the contract's stack, innermost call last:"] * bool(story.stack)
    for frame in story.stack:
        source, values = frame.source, (f"{name} = {value}" for name, value in frame.values.items())
        lines.append(f"  {source.path}:{source.line}, in {frame.function}")
        lines += [f"    {source.text.strip()}"] * bool(source.text.strip())
        lines += (f"      {value}" for value in values)
    for title, text in (("it printed:", story.printed), ("what the reference did:", story.tree)):
        lines += [title, *(f"  {line}" for line in text.splitlines())] if text else []
    return lines


def _quote(source: SourceLine | None) -> list[str]:
    return [f"  --> {source.path}:{source.line}: {source.text.strip()}"] if source else []
