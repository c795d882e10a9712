"""Reads a contract's state inside the test VM, in the same round as its transactions.

Only a module can select its own fields. So under test, ours gains a few functions that give the BCS of a
field of `State` or of a table's entry, and they are called as views between the steps. A table cannot be
listed, but it knows its length, which shows an entry that nobody predicted.
"""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Final

from proofforge.compiler.build.artifact import Artifact
from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.interface import Method
from proofforge.compiler.contract.values import Value
from proofforge.harnesses.move.accounts import Accounts
from proofforge.harnesses.move.state_struct import STATE, fields_of
from proofforge.harnesses.move.sui.arguments import move_type
from proofforge.harnesses.move.sui.stage import object_id
from proofforge.harnesses.protocol import Call, Deploy, ExecutorCrash, Inapplicable, Outcome, Step, Upgrade
from proofforge.harnesses.storage.contents import Cell, Stored
from proofforge.harnesses.storage.layout import Findings, Variable, layout_of
from proofforge.harnesses.storage.reading import current_artifacts
from proofforge.harnesses.wire import bcs
from proofforge.harnesses.wire.binary import BCS, BinaryValues

Run = Callable[[Sequence[Step], Sequence[Outcome]], list[Outcome]]

_BYTES: Final = t.BytesType(2**32)
_FIELD: Final = Method("stored field", (t.Member("position", t.U64),), _BYTES, view=True)
"""Gives a variable, or the length of its table. No method of a contract has a space in its name."""


@dataclass(frozen=True)
class _Question:
    """With no keys, it is for a map's length."""

    contract: str
    variable: Variable
    cell: Cell


def run_reading_storage(run: Run, steps: Sequence[Step], predictions: Sequence[Outcome]) -> list[Outcome]:
    """As `run`, with the `state` that the predictions ask for."""
    asked = {name for each in predictions for name in each.state or ()}
    if all(each.state is None for each in predictions):
        return run(steps, predictions)
    accounts = Accounts(object_id, (step.name for step in steps if isinstance(step, Deploy)))
    values = BinaryValues(BCS, accounts.address, accounts.name)
    sent: list[Step] = []
    hints: list[Outcome] = []
    starts: list[int] = []
    questions: dict[int, _Question] = {}
    unread: dict[str, Stored] = {}
    for position, step in enumerate(steps):
        if isinstance(step, Call | Deploy | Upgrade):
            accounts.address(step.caller)
        if isinstance(step, Deploy | Upgrade) and step.name in asked:
            try:
                step = replace(step, artifact=with_readers(step.artifact))
            except Inapplicable as cause:
                unread[step.name] = Stored(unread=str(cause))
        starts.append(len(sent))
        sent.append(step)
        hints += predictions[position : position + 1]
        if position < len(predictions) and (state := predictions[position].state):
            for name, artifact in current_artifacts(steps, predictions[: position + 1]).items():
                if name in state and name not in unread:
                    for question, method, args in _questions(name, layout_of(artifact), state[name]):
                        questions[len(sent)] = question
                        sent.append(Call(method, args, to=name, clock=step.clock))
                        hints.append(Outcome(_predicted(question, state[name], values)))
    played, outcomes = run(sent, hints), []
    for start, stop in zip(starts, [*starts[1:], len(sent)], strict=True):
        if start >= len(played):
            break
        outcomes.append(played[start])
        state = predictions[len(outcomes) - 1].state if len(outcomes) <= len(predictions) else None
        if fault := next((each.fault for each in played[start + 1 : stop] if each.fault), None):
            outcomes[-1] = Outcome(fault=f"while its storage was read, {fault}")
        elif state is not None and stop <= len(played) and played[start].fault is None:
            answers = [(questions[at], played[at].returns) for at in range(start + 1, stop)]
            found = {
                name: unread.get(name) or _decode(name, layout_of(artifact), answers, values)
                for name, artifact in current_artifacts(steps, outcomes).items()
                if name in state
            }
            outcomes[-1] = replace(played[start], state=found)
    return outcomes


def read(
    ask: Callable[[Call], Outcome], name: str, artifact: Artifact, predicted: Stored, accounts: Accounts
) -> Stored:
    """Of a contract that was published `with_readers`."""
    with_readers(artifact)  # It raises `Inapplicable` if that could not be done.
    layout, answers = layout_of(artifact), []
    for question, method, args in _questions(name, layout, predicted):
        if (answer := ask(Call(method, args, to=name))).fault is not None:
            raise ExecutorCrash(f"while its storage was read, {answer.fault}")
        answers.append((question, answer.returns))
    return _decode(name, layout, answers, BinaryValues(BCS, accounts.address, accounts.name))


def _questions(
    contract: str, layout: list[Variable], predicted: Stored
) -> Iterator[tuple[_Question, str, tuple[Value, ...]]]:
    """Each with the method that answers it, and its arguments."""
    for position, variable in enumerate(layout):
        yield _Question(contract, variable, (variable.name,)), _FIELD.name, (position,)
        for keys in predicted.keys_of(variable.name) if variable.keys else ():
            yield _Question(contract, variable, (variable.name, *keys)), f"stored entry {position}", keys


def _predicted(question: _Question, predicted: Stored, values: BinaryValues) -> bytes:
    variable, cell = question.variable, question.cell
    if variable.keys and not cell[1:]:
        return bcs.integer(sum(each[0] == variable.name for each in predicted.cells))
    # A prediction may be wrong in any way, its types included.
    with suppress(AssertionError, KeyError, ValueError, TypeError, AttributeError, OverflowError):
        for type_, key in zip(variable.keys, cell[1:], strict=True):
            values.encode(type_, key)  # An address is known by name once it has been asked for.
        return values.encode(variable.value, predicted.cells[cell])
    return b""


def _decode(
    contract: str, layout: list[Variable], answers: list[tuple[_Question, Value | None]], values: BinaryValues
) -> Stored:
    found, unseen = Findings(layout), {}
    for question, data in (answer for answer in answers if answer[0].contract == contract):
        assert isinstance(data, bytes)
        variable, keys = question.variable, question.cell[1:]
        if variable.keys and not keys:
            unseen[variable.name] = int.from_bytes(data, "little")
        elif data:
            if keys:
                unseen[variable.name] -= 1
            with found.decoding(f"`{variable.name}`"):
                [found.cells[question.cell]] = values.decode([variable.value], data)
    for name, count in unseen.items():
        if count and not name.startswith("."):  # Nobody predicts the entries of the compiler's own maps.
            entries = f"{count:,} {'entry' if count == 1 else 'entries'}"
            found.problems.append(
                f"`{name}` has {entries} under keys that the contract should not have written"
            )
    return found.stored()


def with_readers(artifact: Artifact) -> Artifact:
    """A build for publishing leaves out what is `test_only`, and so is unchanged."""
    layout = layout_of(artifact)
    if not layout:
        return artifact
    fields = map(_lent, layout)
    selected = (f"&sui::table::length({f})" if v.keys else f for v, f in zip(layout, fields, strict=True))
    bodies = {_FIELD: f"vector[{', '.join(f'std::bcs::to_bytes({each})' for each in selected)}][position]"}
    for position, variable in enumerate(layout):
        if params := tuple(t.Member(f"k{at}", key) for at, key in enumerate(variable.keys)):
            table = _lent(variable)
            bodies[Method(f"stored entry {position}", params, _BYTES, view=True)] = (
                f"let key = {_key(artifact, variable)}; if (sui::table::contains({table}, key)) "
                f"std::bcs::to_bytes(sui::table::borrow({table}, key)) else vector[]"
            )
    source, described = artifact.code.decode(errors="replace").rstrip().removesuffix("}"), {}
    for method, body in bodies.items():
        name = f"proofforge__{method.name.replace(' ', '_')}"
        listed = "".join(f", {param.name}: {move_type(param.type)}" for param in method.params)
        source += f"#[test_only] public fun {name}(state: &{STATE}{listed}): vector<u8> {{ {body} }}\n"
        described[method.name] = {"name": name, "mutatesState": False, "takesClock": False}
    return replace(
        artifact,
        interface=replace(artifact.interface, entrypoints=(*artifact.interface.entrypoints, *bodies)),
        files={**artifact.files, artifact.primary: f"{source}}}\n".encode()},
        details={**artifact.details, "functions": {**artifact.details["functions"], **described}},
    )


def _struct_of(variable: Variable) -> str:
    return str(variable.at("struct")).rpartition("::")[2]


def _lent(variable: Variable) -> str:
    """What an upgrade added is in a dynamic field, which is named after its struct."""
    struct = _struct_of(variable)
    added = f'sui::dynamic_field::borrow<vector<u8>, {struct}>(&state.id, b"{struct}")'
    return f"&{'state' if struct == STATE else added}.{variable.at('field')}"


def _key(artifact: Artifact, variable: Variable) -> str:
    if len(variable.keys) == 1:
        return "k0"
    type_ = _struct_of(variable)
    for field in variable.at("field").split("."):
        type_ = fields_of(artifact, type_)[field]
    struct = type_.removeprefix("Table<").partition(",")[0]
    return f"{struct} {{ {', '.join(f'k{at}' for at in range(len(variable.keys)))} }}"
