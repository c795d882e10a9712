"""Checks the measured costs against the scenarios' budgets and against the backend's static bounds."""

from proofforge.compiler.backends.protocol import DEPLOYMENT
from proofforge.compiler.build import pipeline
from proofforge.harnesses.protocol import Call
from proofforge.harnesses.registry import Role
from proofforge.testkit.gate.corpus import Corpus, Trial
from proofforge.testkit.gate.verdict import Verdict
from proofforge.testkit.scenario.script import Deployment, Upgrading


def _measured(corpus: Corpus) -> list[Trial]:
    """A node adds charges of its own."""
    embedded = (trial for trial in corpus.passed() if trial.lane.executor.role is not Role.NODE)
    return [t for t in embedded if t.lane == corpus.lane or any(each.cost is not None for each in t.trace)]


def check_budgets(corpus: Corpus) -> Verdict:
    problems, count = [], 0
    for trial in (each for each in _measured(corpus) if each.settings.optimize):
        subject = trial.runner.subject
        count += sum(corpus.target.id in action.expectation.budget for action in subject.script.actions)
        if over := subject.comparison.over_budget(trial.trace, corpus.target):
            problems.append(f"{trial}: {subject.difference(over).step} {over.actual}, over {over.expected}")
    if not count:
        return Verdict("budgets", "no scenario sets one for this target", skipped=True)
    return Verdict("budgets", f"{count} checked", problems)


def check_bounds(corpus: Corpus) -> Verdict:
    if corpus.target.cost_model is None:
        return Verdict("static cost bounds", "the target has no cost model", skipped=True)
    problems: dict[str, str] = {}
    bounded = unbounded = 0
    for trial in _measured(corpus):
        corpus.starting(f"the cost bounds of {trial.runner.scenario.name}")
        runner = trial.runner
        builds = runner.build(corpus.target, runner.recipe(), optimize=trial.settings.optimize)
        bounds = {name: pipeline.cost_bounds(built) or {} for name, built in builds.items()}
        for step, outcome in zip(runner.subject.script.steps, trial.trace, strict=False):
            if isinstance(step, Upgrading) and outcome.failure is None:
                bounds[step.name] = bounds[step.version]
            if outcome.cost is None or not isinstance(step, Call | Deployment):
                continue
            contract, method = (step.to, step.method) if isinstance(step, Call) else (step.name, DEPLOYMENT)
            bound, where = bounds[contract].get(method), f"{trial}: `{method}`"
            if bound is None and method != DEPLOYMENT:
                problems[where] = "is not in the cost model's answer"
            elif bound is None or bound.total is None:
                unbounded += 1
            else:
                bounded += 1
                if (cost := outcome.cost - outcome.peer_cost * bound.calls_out) > bound.total:
                    problems[where] = f"cost {cost:,}, above its bound of {bound.total:,}"
    listed = [f"{where} {what}" for where, what in problems.items()]
    evidence = f"{bounded:,} calls held against their bounds; {unbounded:,} have none"
    return Verdict("static cost bounds", evidence, listed if bounded else [*listed, "no call was bounded"])
