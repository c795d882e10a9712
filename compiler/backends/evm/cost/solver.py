"""Ask z3 which conditions can hold together.

Words are integers, and only linear facts about them are given, which is far quicker than reasoning about
bits. Each fact is true of every run, so what the solver rules out cannot happen. Its effort is counted in
steps and not in seconds, so the answers do not depend on the machine.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping

import z3

from proofforge.compiler.backends.evm.cost.effort import Allowance
from proofforge.compiler.backends.evm.cost.state import DIGEST, HASH
from proofforge.compiler.backends.evm.cost.terms import CONDITIONS, Node, Term, is_condition, mask

_MODULUS = 2**256
_HASH_MARGIN = 2**128
_STEPS_PER_QUESTION = 300_000
_STEPS_PER_TERM, _STEPS_TO_ASK = 100, 1000
"""What reading a term and starting on a question take, which z3 does not count."""
_MOST_QUESTIONS = 16
_CONNECTIVES = {"negated": "not", "both": "and", "either": "or"}


class Solver:
    """Knows the conditions that it is given, and no others."""

    def __init__(self, conditions: Iterable[Term], context: z3.Context, allowance: Allowance) -> None:
        nodes = list(dict.fromkeys(each for each in conditions if isinstance(each, Node)))
        cone = _cone(nodes)
        self._context, self._allowance = context, allowance
        self._solver = z3.SimpleSolver(ctx=context)
        self._is_told = allowance.steps > _STEPS_PER_TERM * len(cone)
        if self._is_told:
            allowance.steps -= _STEPS_PER_TERM * len(cone)
            lines = [line for node in cone for line in _definition(node)]
            lines += [f"(declare-const c{n.number} Bool)(assert (= c{n.number} {_name(n)}))" for n in nodes]
            self._solver.from_string("\n".join(lines))

    def may_hold(self, conditions: Iterable[Term]) -> bool:
        return bool(self._check(*map(self._flag, conditions)) != z3.unsat)

    def most(self, amounts: Mapping[Term, int], given: Iterable[Term], ceiling: int) -> int:
        """A limit on the sum of the amounts whose conditions hold together, and no more than `ceiling`."""
        weighted = [(self._flag(condition), amount) for condition, amount in amounts.items()]
        assumed = list(map(self._flag, given))
        reached, limit = 0, min(ceiling, sum(amounts.values()))
        for turn in range(_MOST_QUESTIONS):
            if reached >= limit:
                break
            # Mostly the last sum found is the largest, but halving the range makes sure of progress.
            wanted = reached + 1 if turn % 2 else (reached + limit + 1) // 2
            answer = self._check(z3.PbGe(weighted, wanted), *assumed)
            if answer == z3.unsat:
                limit = wanted - 1
            elif answer == z3.sat:
                model = self._solver.model()
                reached = sum(amount for flag, amount in weighted if z3.is_true(model.eval(flag, True)))
            else:
                break
        return limit

    def _check(self, *assumed: z3.BoolRef) -> z3.CheckSatResult:
        if not self._is_told or self._allowance.steps <= 0:
            return z3.unknown
        before = self._steps_taken()
        self._solver.set(rlimit=min(self._allowance.steps, _STEPS_PER_QUESTION))
        answer = self._solver.check(*assumed)
        self._allowance.steps -= _STEPS_TO_ASK + self._steps_taken() - before
        return answer

    def _steps_taken(self) -> int:
        counts = self._solver.statistics()
        return int(counts.get_key_value("rlimit count")) if "rlimit count" in counts.keys() else 0  # noqa: SIM118

    def _flag(self, condition: Term) -> z3.BoolRef:
        if isinstance(condition, int):
            return z3.BoolVal(bool(condition), self._context)
        return z3.Bool(f"c{condition.number}", self._context)


def _cone(roots: list[Node]) -> list[Node]:
    found, pending = set(roots), list(roots)
    while pending:
        for arg in pending.pop().args:
            if isinstance(arg, Node) and arg not in found:
                found.add(arg)
                pending.append(arg)
    return sorted(found, key=lambda node: node.number)


def _name(node: Node) -> str:
    return f"t{node.number}"


def _number(term: Term) -> str:
    if isinstance(term, int):
        return str(term)
    return f"(ite {_name(term)} 1 0)" if is_condition(term) else _name(term)


def _definition(node: Node) -> Iterator[str]:
    name = _name(node)
    if node.op in _CONNECTIVES:
        operands = " ".join(_name(arg) for arg in node.args if isinstance(arg, Node))
        yield f"(define-fun {name} () Bool ({_CONNECTIVES[node.op]} {operands}))"
    elif node.op in CONDITIONS:
        left, right = map(_number, node.args)
        yield f"(define-fun {name} () Bool ({'<' if node.op == 'lt' else '='} {left} {right}))"
    elif (exact := _exactly(node)) is not None:
        yield f"(define-fun {name} () Int {exact})"
    else:
        yield f"(declare-const {name} Int)(assert (<= 0 {name} {node.mask}))"
        yield from (f"(assert {fact})" for fact in _facts(node))


def _exactly(node: Node) -> str | None:
    match node.op, node.args, [_number(arg) for arg in node.args]:
        case "choice", (Node() as condition, _, _), [_, then, otherwise]:
            return f"(ite {_name(condition)} {then} {otherwise})"
        case "add", (x, y), [a, b] if mask(x) + mask(y) < _MODULUS:
            return f"(+ {a} {b})"
        case "add", _, [a, b]:
            return f"(ite (< (+ {a} {b}) {_MODULUS}) (+ {a} {b}) (- (+ {a} {b}) {_MODULUS}))"
        case "sub", _, [a, b]:
            return f"(ite (< {a} {b}) (- (+ {a} {_MODULUS}) {b}) (- {a} {b}))"
        case "or" | "xor", (x, y), [a, b] if not mask(x) & mask(y):
            return f"(+ {a} {b})"
        case "not", _, [a]:
            return f"(- {_MODULUS - 1} {a})"
        case "shr", (int(count), _), [_, a]:
            return f"(div {a} {1 << count})"
        case "div" | "mod", (_, int(divisor)), [a, b] if divisor:
            return f"({node.op} {a} {b})"
        case "and", (x, int(bits)), [a, _]:
            runs = [run.span() for run in re.finditer("1+", f"{bits:b}"[::-1])]
            if len(runs) <= 2:
                return f"(+ 0 {' '.join(f'(- {_low(x, high)} {_low(x, low)})' for low, high in runs)})"
    return None


def _low(term: Term, bits: int) -> str:
    if not mask(term) >> bits:
        return _number(term)
    return f"(mod {_number(term)} {1 << bits})" if bits else "0"


def _facts(node: Node) -> Iterator[str]:
    r = _name(node)
    match node.op, node.args, [_number(arg) for arg in node.args]:
        case "caller" | "timestamp", _, _:
            yield f"(< 0 {r})"
        case op, _, _ if op in (HASH, DIGEST):
            yield f"(< {_HASH_MARGIN} {r} {_MODULUS - _HASH_MARGIN})"
        case "shl", (int(count), _), [_, a]:
            yield f"(=> (< {a} {_MODULUS >> count}) (= {r} (* {1 << count} {a})))"
        case "mul", (_, int(factor)), [a, _]:
            yield f"(=> (< (* {factor} {a}) {_MODULUS}) (= {r} (* {factor} {a})))"
        case "mul", _, [a, b]:
            yield f"(=> (or (= {a} 0) (= {b} 0)) (= {r} 0))"
        case "shl", _, [_, a]:
            yield f"(=> (= {a} 0) (= {r} 0))"
        case ("shr", _, [_, a]) | ("mod", _, [a, _]):
            yield f"(<= {r} {a})"
        case "div", _, [a, b]:
            yield f"(and (<= {r} {a}) (=> (< {a} {b}) (= {r} 0)))"
        case "and", _, [a, b]:
            yield f"(and (<= {r} {a}) (<= {r} {b}))"
        case "xor", _, [a, b]:
            yield f"(and (<= {r} (+ {a} {b})) (= (= {r} 0) (= {a} {b})))"
        case "or", (x, y), [a, b]:
            yield f"(and (<= {a} {r}) (<= {b} {r}) (<= {r} (+ {a} {b})))"
            for upper, lower in ((x, b), (y, a)):
                yield f"(=> (< {lower} {mask(upper) & -mask(upper)}) (= {r} (+ {a} {b})))"
