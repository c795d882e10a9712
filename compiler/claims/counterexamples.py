"""Puts a broken claim into words: the calls, the values, and what is probably missing."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

from proofforge.compiler.claims.concrete.evaluation import Storage
from proofforge.compiler.claims.concrete.monitor import Run
from proofforge.compiler.claims.concrete.wording import shown
from proofforge.compiler.claims.results import Counterexample, Question, Step
from proofforge.compiler.claims.subject import Subject
from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.values import Value, zero
from proofforge.compiler.ir import claim_terms, walk
from proofforge.compiler.ir import claims as c
from proofforge.compiler.ir import nodes as n


def describe(subject: Subject, claim: int, run: Run, steps: tuple[Step, ...]) -> Counterexample:
    """`steps` lead from deployment to the run and end with it, or are empty."""
    condition = subject.conditions[claim]
    before = _entries(subject, run.before)
    after = before if run.broken[claim].failure else _entries(subject, run.states[claim])
    changes = {
        name: after.get(name, "zero") for name in (*before, *after) if before.get(name) != after.get(name)
    }
    hint = _hint(subject, claim, run)
    if not steps:
        read = (place.root.name for place in _loads(subject, run.step.function))
        involved = dict.fromkeys((*claim_terms.state_named(condition.term), *read))
        where = " in the old version" * (subject.functions[run.step.function] is subject.migration)
        missing = f"an invariant is missing: say what always holds of {_listed(involved)}{where}"
        hint = f"if the state is unreachable, {missing}. Otherwise {hint}"
    calls = (*_earlier_calls(subject, steps[:-1]), _call(subject, run.step))
    return Counterexample(calls, before, changes, run.broken[claim].values, hint, steps)


def _loads(subject: Subject, function: str) -> Iterator[n.Place]:
    for statement in subject.within(subject.functions[function].body):
        place = walk.place_of(statement)
        if place and isinstance(statement, n.Assign) and isinstance(place.root, n.State):
            yield place


def _hint(subject: Subject, claim: int, run: Run) -> str:
    condition, name = subject.conditions[claim], run.step.function
    if condition.role is c.ConditionKind.REQUIRES:
        return f"a guard is missing before the call of `{condition.function}` at {run.broken[claim].span}"
    if (failure := run.broken[claim].failure) is not None:
        return (
            f"the call fails with {failure!r} at {run.broken[claim].span}: "
            "either that is a fault, or the claim's condition must rule it out"
        )
    named = claim_terms.state_named(condition.term)
    if condition.role is c.ConditionKind.INVARIANT:
        if name == subject.init.name:
            return f"a guard is missing in `__init__`, or it does not set {_listed(named)} as the claim needs"
        if subject.functions[name] is subject.migration:
            return f"`@migrate` does not set {_listed(named)} as the claim needs"
        changed = {slot[1] for slot, _ in run.before.items() ^ run.after.items() if isinstance(slot, tuple)}
        if (kept := [each for each in named if each not in changed]) and len(kept) < len(named):
            moved = _listed([each for each in named if each in changed])
            return f"a guard or an update is missing: `{name}` changes {moved} and leaves {_listed(kept)}"
        return f"a guard is missing in `{name}`, or what it writes to {_listed(named)} is wrong"
    parts = claim_terms.subterms(condition.term)
    if any(isinstance(p, c.ResultValue) or (isinstance(p, c.StateValue) and not p.old) for p in parts):
        return f"a guard or a `requires` is missing on `{condition.function}`, or what it computes is wrong"
    return f"a guard is missing: `{condition.function}` succeeds without checking `{condition.text}`"


def _listed(names: Mapping[str, None] | list[str]) -> str:
    return ", ".join(f"`{_spelled(name)}`" for name in names) or "the state"


def _spelled(variable: str) -> str:
    return claim_terms.spelled(c.StateValue(variable)).removeprefix("self.")


def _earlier_calls(subject: Subject, steps: tuple[Step, ...]) -> Iterator[str]:
    """A call that is repeated at an even pace gets one line."""
    at = 0
    while at < len(steps):
        first, count = steps[at], 1
        pace = _pace(first, steps[at + 1]) if steps[at + 1 :] else None
        while pace and at + count < len(steps) and _pace(steps[at + count - 1], steps[at + count]) == pace:
            count += 1
        waits = zip(pace or (), ("seconds", "blocks"), strict=False)
        apart = " and ".join(f"{wait:,} {unit}" for wait, unit in waits if wait)
        yield _call(subject, first) + (f", {count:,} times" + f" {apart} apart" * bool(apart)) * (count > 1)
        at += count


def _pace(step: Step, following: Step) -> tuple[int, int] | None:
    """The seconds and the blocks between two steps, if they differ in nothing else."""
    now, then = step.message, following.message
    if replace(step, message=replace(now, time=then.time, height=then.height)) != following:
        return None
    return then.time - now.time, then.height - now.height


def _call(subject: Subject, step: Step) -> str:
    subject = subject.version_of(step)
    function, message = subject.functions[step.function], step.message
    args = ", ".join(
        f"{p.name}={shown(p.type, arg)}" for p, arg in zip(function.params, step.args, strict=True)
    )
    name = "upgrade" if function is subject.migration else function.public_name or "__init__"
    text = f"{message.caller}: {name}({args})"
    text += f" with value {message.value}" if message.value else ""
    keys = {
        s.value.key
        for s in subject.within(function.body)
        if isinstance(s, n.Assign) and isinstance(s.value, n.Env)
    }
    text += f" at time {message.time}" if n.EnvKey.BLOCK_TIME in keys else ""
    text += f" at height {message.height}" if n.EnvKey.BLOCK_HEIGHT in keys else ""
    refusal = [f"{step.refuser} refuses its payment"] * bool(step.refuser)
    answers = "; ".join([*map(_answer, step.questions, step.answers), *refusal])
    return text + (f", where {answers}" if answers else "")


def _answer(question: Question, answer: tuple[Value, ...] | None) -> str:
    call = question.call
    args = ", ".join(shown(atom.type, arg) for atom, arg in zip(call.args, question.args, strict=True))
    asked = f"{question.address}.{call.method}" if isinstance(call, n.Invoke) else call.operation
    if not answer:
        return f"{asked}({args}) {'fails' if answer is None else 'succeeds'}"
    given = ", ".join(shown(target.type, value) for target, value in zip(call.targets, answer, strict=True))
    return f"{asked}({args}) answers {given}"


def _entries(subject: Subject, storage: Storage) -> dict[str, str]:
    found = {}
    for variable in subject.module.state:
        for slot, value in storage.items():
            if isinstance(slot, tuple) and slot[1] == variable.name:
                name, type_ = _spelled(variable.name), variable.type
                keys = list(map(shown, t.map_shape(type_)[0], slot[2:]))
                while isinstance(type_, t.MapType):
                    name, keys = f"{name}[{', '.join(keys[: type_.key_parts])}]", keys[type_.key_parts :]
                    for _ in range(type_.key_parts):
                        type_ = t.children(type_)[-1]
                if slot[2:] or value != zero(type_):
                    found[name] = shown(type_, value)
    return found
