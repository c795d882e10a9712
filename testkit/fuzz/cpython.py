"""Runs a generated contract in CPython itself, so that the front end has a judge that shares nothing with it.

Only source that the fuzzer wrote is ever executed, never a user's contract.
"""

import builtins
import enum
import hashlib
import math
import operator
from collections.abc import Callable, Sequence
from types import SimpleNamespace
from typing import Any

from eth_hash.auto import keccak

from proofforge.compiler.contract.values import Value
from proofforge.harnesses.protocol import MAIN, Call, Emitted, Outcome
from proofforge.testkit.fuzz import cpython_types as py
from proofforge.testkit.fuzz.cpython_annotations import DECLARED, with_annotations_applied
from proofforge.testkit.fuzz.cpython_numbers import INTEGERS, Failed, Integer, in_common_type, wrapping
from proofforge.testkit.fuzz.cpython_signatures import recover_signer
from proofforge.testkit.scenario.script import Deployment

_U64 = INTEGERS["u64"]
_FAILURES = {
    ZeroDivisionError: "DivisionByZero",
    OverflowError: "Overflow",
    IndexError: "OutOfBounds",
    ValueError: "OutOfBounds",  # No such member, nothing to choose from, or a strict `zip` ran out.
}


def run_in_cpython(source: str, steps: Sequence[Deployment | Call]) -> list[Outcome]:
    machine = _Machine(source, steps[0])
    trace = [machine.take(steps[0])]
    return trace if trace[0].failure is not None else trace + [machine.take(step) for step in steps[1:]]


class _Contract(py.Struct):
    def __init__(self) -> None:
        pass


class _Machine:
    def __init__(self, source: str, first: Deployment | Call) -> None:
        self.step = first
        self.events: list[Emitted] = []
        modules = {
            "proofforge": SimpleNamespace(**self._vocabulary()),
            "math": SimpleNamespace(isqrt=in_common_type(_isqrt)),
        }
        overrides = {
            "__import__": lambda name, *rest: modules.get(name) or __import__(name, *rest),
            DECLARED: py.as_declared,
            "min": _choosing(min),
            "max": _choosing(max),
            "len": lambda sized: _U64(len(sized)),
            "range": _range,
            "enumerate": lambda items: ((_U64(at), item) for at, item in enumerate(items)),
        }
        names: dict[str, Any] = {"__builtins__": vars(builtins) | overrides, "__name__": "fuzzed"}
        exec(
            compile(with_annotations_applied(source), "fuzzed.py", "exec", dont_inherit=True, optimize=0),
            names,
        )
        self.class_: Any = names["Fuzzed"]
        self.contract = self.class_.__new__(self.class_)
        state = {name: t for name, t in self.class_.__annotations__.items() if name not in self.class_._given}
        self.contract._fill({name: py.zero(type_) for name, type_ in state.items()} | self.class_._given)

    def take(self, step: Deployment | Call) -> Outcome:
        self.step, self.events = step, []
        method = getattr(self.class_, step.method if isinstance(step, Call) else "__init__")
        types = dict(method.__annotations__)
        result_type = types.pop("return")
        contract = self.contract.copy()
        try:
            result = method(contract, *map(_from_value, types.values(), step.args))
        except Failed as failure:
            return Outcome(failure=failure.args[0])
        except AssertionError as failure:
            return Outcome(failure=failure.args[0] if failure.args else "AssertionFailed")
        except tuple(_FAILURES) as failure:
            return Outcome(failure=_FAILURES[type(failure)])
        self.contract = contract
        return Outcome(result_type and _to_value(result_type, result), tuple(self.events))

    def _vocabulary(self) -> dict[str, Any]:
        return {
            **INTEGERS,
            **{"Address": str, "Hash": py.Hash, "Contract": _Contract},
            **{"Array": py.Array, "List": py.List, "Map": py.Map},
            **{"String": py.Alias(str), "Bytes": py.Alias(bytes), "Indexed": py.Alias(None)},
            **dict.fromkeys(("Struct", "Event"), py.Struct),
            **dict.fromkeys(("entry", "view", "release"), lambda unchanged: unchanged),
            "caller": lambda: self.step.caller,
            "self_address": lambda: MAIN,
            "block_time": lambda: _U64(self.step.clock.time),
            "block_height": lambda: _U64(self.step.clock.height),
            "emit": lambda event: self.events.append(Emitted(type(event).__name__, _fields(event))),
            "bounded": _bounded,
            "keccak256": _hash_with(keccak),
            "sha256": _hash_with(lambda data: hashlib.sha256(data).digest()),
            "recover_signer": lambda message, signature: py.Hash(recover_signer(message, signature)),
            # With no chain, an account's id is the hash of its name.
            "address_id": lambda name: py.Hash(hashlib.sha256(name.encode()).digest() if name else bytes(32)),
            "to_u256": lambda data: INTEGERS["u256"](int.from_bytes(data)),
            "mul_div": in_common_type(lambda a, b, c: a * b // c),
            "mul_div_up": in_common_type(lambda a, b, c: -(-a * b // c)),
            **{f"wrapping_{name}": wrapping(getattr(operator, name)) for name in ("add", "sub", "mul")},
        }


def _isqrt(number: int) -> int:
    if number < 0:
        raise Failed("Overflow")
    return math.isqrt(number)


def _choosing(choose: Callable[..., Any]) -> Callable[..., Any]:
    """Of several numbers, or of one sequence. Those from a tuple of literals have no width yet."""

    def chosen(*given: Any, **default: Any) -> Any:
        has_width = given[1:] and any(isinstance(each, Integer) for each in given)
        return in_common_type(choose)(*given) if has_width else choose(*given, **default)

    return chosen


def _range(*bounds: int) -> list[Integer]:
    return [*map(INTEGERS["i64"] if min(bounds) < 0 else _U64, range(*bounds))]


def _bounded(count: Integer, limit: int) -> list[Integer]:
    if count > limit:
        raise Failed("LoopBound")
    return [type(count)(index) for index in range(count)]


def _hash_with(digest: Callable[[bytes], bytes]) -> Callable[..., py.Hash]:
    def joined(item: Any) -> bytes:
        if isinstance(item, Integer):
            return item.to_bytes(item.bits // 8, signed=item.lowest < 0)
        if isinstance(item, bool):
            return item.to_bytes()
        return item.encode() if isinstance(item, str) else bytes(item)

    return lambda *items: py.Hash(digest(b"".join(map(joined, items))))


def _from_value(type_: Any, value: Any) -> Any:
    if inner := py.optional_of(type_):
        return _from_value(inner, value[0]) if value else None
    if issubclass(type_, enum.Enum):
        return list(type_)[value]
    if issubclass(type_, py.Array):
        return type_(*(_from_value(type_.element, item) for item in value))
    if issubclass(type_, py.Struct):
        return type_(*map(_from_value, type_.__annotations__.values(), value))
    return type_(value)


def _to_value(type_: Any, item: Any) -> Value:
    if inner := py.optional_of(type_):
        return () if item is None else (_to_value(inner, item),)
    if isinstance(item, enum.Enum):
        return list(type_).index(item)
    if isinstance(item, py.Array):
        return tuple(_to_value(item.element, part) for part in item)
    if isinstance(item, py.Struct):
        return _fields(item)
    plain: Value = int(item) if isinstance(item, Integer) else item
    return plain


def _fields(record: py.Struct) -> tuple[Value, ...]:
    return tuple(
        _to_value(type_, getattr(record, name)) for name, type_ in type(record).__annotations__.items()
    )
