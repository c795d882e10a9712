"""Schedule a Yul object's statements on the stack, giving one routine of instructions per function."""

from __future__ import annotations

from dataclasses import dataclass, field
from itertools import count
from typing import assert_never

from proofforge.compiler.backends.evm.assembler.dispatch import MIN_TABLE_CASES, dispatch
from proofforge.compiler.backends.evm.assembler.expressions import Evaluation, as_jump_condition
from proofforge.compiler.backends.evm.assembler.instructions import Jump, JumpTop, Label, Op, Push, Routine
from proofforge.compiler.backends.evm.assembler.link import most_bytes
from proofforge.compiler.backends.evm.assembler.short_circuits import short_circuits
from proofforge.compiler.backends.evm.assembler.stack import JUNK, REACH, Stack
from proofforge.compiler.backends.evm.syntax import nodes as y
from proofforge.compiler.backends.evm.syntax.flow import Live, Liveness, halting_names, halts, stack_need

MAIN = "<main>"
_RETURN, _CONDITION = "<return>", "<condition>"


def schedule(unit: y.Object) -> dict[str, Routine]:
    """The routines by name, the object's own code first."""
    program = _Program(unit)
    for function in (y.Function(MAIN, (), (), unit.body), *unit.functions):
        program.add(function)
    return program.routines


class _Program:
    def __init__(self, unit: y.Object) -> None:
        self.halting = halting_names(unit.functions)
        self.result_counts = {
            f.name: None if f.name in self.halting else len(f.results) for f in unit.functions
        }
        self.routines: dict[str, Routine] = {}
        self._shared: dict[y.Block, str] = {}
        self._numbers = count()

    def new_label(self) -> str:
        return f"<{next(self._numbers)}>"

    def add(self, function: y.Function) -> None:
        routine = self.routines[function.name] = Routine(function.name)
        _Scheduler(self, function, routine).run()
        last = routine.code[-1]
        routine.cold = last == Op("revert") and not any(isinstance(item, Label) for item in routine.code)

    def shared_exit(self, block: y.Block) -> str | None:
        """Label a block that only ends the call and reads no variable: any stack will do, so it is shared."""
        if not block or not isinstance(block[-1], y.Call):
            return None
        for statement in y.walk(block):
            ends = isinstance(statement, y.Call) and statement.name in self.halting
            if not (ends or isinstance(statement, y.If)) or y.variables(y.operand(statement)):
                return None
        if len(block) == 1 and not block[-1].args and block[-1].name in self.result_counts:
            return block[-1].name
        if block not in self._shared:
            self._shared[block] = self.new_label()
            self.add(y.Function(self._shared[block], (), (), block))
        return self._shared[block]


@dataclass(slots=True)
class _Meeting:
    """A label at which paths meet, and the stack that each must bring."""

    label: str
    layout: list[str]
    reached: bool = field(default=False)


@dataclass(frozen=True, slots=True)
class _Skip:
    """The jumps past the second half of a condition, which then has this truth."""

    label: str
    jumps: list[int]
    truth: bool
    layout: list[str]


class _Scheduler:
    def __init__(self, program: _Program, function: y.Function, routine: Routine) -> None:
        self.program = program
        self.function = function
        self.code = routine.code
        self.liveness = Liveness(function, program.halting)
        returns = function.name in program.result_counts and function.name not in program.halting
        self.pinned: Live = frozenset({_RETURN} if returns else ())
        self.stack = Stack(self.code, [*self.pinned, *reversed(function.params)])
        self.loops: list[tuple[_Meeting, _Meeting]] = []
        self.skip: _Skip | None = None

    def run(self) -> None:
        for name in self.function.results:
            if name in self.liveness.on_entry:
                self.stack.push(Push(0), name)
        if self.block(self.function.body):
            self.leave()

    def leave(self) -> None:
        if self.pinned:
            self.stack.arrange([*self.function.results, _RETURN])
        self.code.append(JumpTop() if self.pinned else Op("stop"))

    def block(self, block: y.Block) -> bool:
        """Returns whether control reaches the block's end, as the methods for statements do."""
        flags = short_circuits(block, self.liveness)
        for at, statement in enumerate(block):
            if isinstance(statement, y.If) and at - 1 in flags:
                self.short_circuit(statement, flags[at - 1])
            elif at not in flags and not self.statement(statement):
                return False
        return True

    def short_circuit(self, statement: y.If, truth: bool) -> None:
        """The next test says where the jump that skips the body goes."""
        self.prepare(statement)
        start, label = len(self.code) if self.skip is None else self.skip.jumps[0], self.program.new_label()
        self.jump_if(statement.condition, False, label, statement)
        jumps = [at for at in range(start, len(self.code)) if self.code[at] == Jump(label, conditional=True)]
        skip = _Skip(label, jumps, truth, self.meeting(self.liveness.after(statement)).layout)
        self.block(statement.body)
        self.skip = skip

    def prepare(self, statement: y.Statement) -> None:
        self.stack.retain(self.liveness.before(statement) | self.pinned)
        self.stack.make_room(stack_need(y.operand(statement)) + 2)

    def statement(self, statement: y.Statement) -> bool:
        self.prepare(statement)
        match statement:
            case y.Call(name):
                self.evaluate(statement, statement)
                return name not in self.program.halting
            case y.Let() | y.Assign():
                self.bind(statement)
                return True
            case y.If():
                self.conditional(statement)
                return True
            case y.Switch():
                return self.switch(statement)
            case y.For():
                self.loop(statement)
                return True
            case y.Exit("leave"):
                self.leave()
                return False
            case y.Exit(keyword):
                self.go_to(self.loops[-1][keyword == "continue"])
                return False
            case _:
                assert_never(statement)

    def evaluate(self, expr: y.Expr, statement: y.Statement) -> None:
        kept = self.liveness.kept(statement)
        Evaluation(self.stack, kept, self.program.result_counts, self.program.new_label).run(expr)

    def bind(self, statement: y.Let | y.Assign) -> None:
        names, value, slots = statement.names, statement.value, self.stack.slots
        kept = self.liveness.kept(statement)
        if value is None:
            for name in names:
                if name in self.liveness.after(statement):
                    self.stack.push(Push(0), name)
        elif isinstance(value, str) and value not in kept:
            position = -1 - self.stack.depth(value)
            self.stack.retain(kept | self.pinned)
            slots[position] = names[0]
            if self.skip:
                self.skip.layout[self.skip.layout.index(value)] = names[0]
        else:
            self.stack.make_room(len(names) + 1)
            self.evaluate(value, statement)
            self.stack.retain(kept | self.pinned)
            slots[-len(names) :] = names

    def jump_if(self, condition: y.Expr, wanted: bool, label: str, statement: y.Statement) -> None:
        self.evaluate(as_jump_condition(condition, wanted), statement)
        skip, self.skip = self.skip, None
        if skip:
            self.stack.slots[-1] = _CONDITION
            layout = [name if name in self.stack.slots else JUNK for name in skip.layout]
            self.stack.arrange([*layout, _CONDITION])
        self.stack.jump_if(label)
        if skip and skip.truth == wanted:
            for at in skip.jumps:
                self.code[at] = self.code[-1]
        elif skip:
            self.code.append(Label(skip.label))

    def meeting(self, live: Live) -> _Meeting:
        layout = [name if name in live or name == _RETURN else JUNK for name in self.stack.slots]
        return _Meeting(self.program.new_label(), layout)

    def go_to(self, meeting: _Meeting) -> None:
        self.stack.arrange(meeting.layout)
        self.code.append(Jump(meeting.label))
        meeting.reached = True

    def resume(self, meeting: _Meeting) -> None:
        self.code.append(Label(meeting.label))
        self.stack.slots[:] = meeting.layout

    def conditional(self, statement: y.If) -> None:
        if (shared := self.program.shared_exit(statement.body)) is not None:
            self.jump_if(statement.condition, True, shared, statement)
            return
        if self.leaves_loop_directly(statement):
            return
        label = self.program.new_label()
        self.jump_if(statement.condition, False, label, statement)
        end = self.meeting(self.liveness.after(statement))
        end.label = label
        if self.block(statement.body):
            self.stack.arrange(end.layout)
        self.resume(end)

    def leaves_loop_directly(self, statement: y.If) -> bool:
        """A lone `break` or `continue` is one conditional jump, if the stack is already in order."""
        if statement.body not in ((y.Exit("break"),), (y.Exit("continue"),)):
            return False
        target = self.loops[-1][statement.body == (y.Exit("continue"),)]
        slots = self.stack.slots
        if len(slots) != len(target.layout) or any(
            wanted not in (JUNK, name) for wanted, name in zip(target.layout, slots, strict=True)
        ):
            return False
        if not self.liveness.kept(statement).issuperset(y.variables(statement.condition)):
            return False
        self.jump_if(statement.condition, True, target.label, statement)
        target.reached = True
        return True

    def switch(self, statement: y.Switch) -> bool:
        arms = [body for _, body in statement.cases] + [statement.default]
        shared = [self.program.shared_exit(arm) for arm in arms]
        labels = [label or self.program.new_label() for label in shared]
        self.choose(statement, labels)
        start, live = list(self.stack.slots), self.liveness.after(statement)
        end: _Meeting | None = None
        # `choose` ends with a jump to the last case, which costs nothing if that case comes first.
        for index in (len(arms) - 2, *range(len(arms) - 2), len(arms) - 1):
            if shared[index] is None:
                self.resume(_Meeting(labels[index], start))
                if self.block(arms[index]):
                    if end is None:
                        self.stack.retain(live | self.pinned)
                        self.stack.trim(len(start))
                        end = self.meeting(live)
                    self.go_to(end)
        if end is not None:
            self.resume(end)
        return end is not None

    def choose(self, statement: y.Switch, labels: list[str]) -> None:
        keys = [key for key, _ in statement.cases]
        if keys == [0]:
            self.jump_if(statement.value, True, labels[1], statement)
            self.code.append(Jump(labels[0]))
            return
        self.evaluate(statement.value, statement)
        if len(keys) >= MIN_TABLE_CASES:
            before = sum(map(most_bytes, self.code)) if self.function.name == MAIN else 256
            self.code += dispatch(
                dict(zip(keys, labels, strict=False)), labels[-1], self.program.new_label, before
            )
            return
        for key, label in zip(keys[:-1], labels, strict=False):
            self.code += [Op("dup1"), Push(key), Op("eq"), Jump(label, conditional=True)]
        # The last comparison may use the value up if no arm comes back to mind the stack's height.
        arms = y.nested(statement)
        if self.liveness.kept(statement) or not all(halts(arm, self.program.halting) for arm in arms):
            self.code.append(Op("dup1"))
        self.code += [Push(keys[-1]), Op("xor"), Jump(labels[-1], conditional=True), Jump(labels[-2])]

    def loop(self, loop: y.For) -> None:
        """The test stands at the bottom, with a copy on entry, so that a turn takes one jump."""
        self.stack.make_room(REACH // 2)
        match loop.post:
            case (y.Assign((counter,)),) if counter in self.stack.slots:
                self.stack.swap(self.stack.depth(counter))
        head = self.meeting(self.liveness.before(loop))
        end = self.meeting(self.liveness.after(loop))
        post = self.meeting(self.liveness.before(loop.post[0] if loop.post else loop))
        if not loop.runs_once:
            self.jump_if(loop.condition, False, end.label, loop)
        self.code.append(Label(head.label, loop.trips))
        self.loops.append((end, post))
        reached = self.block(loop.body)
        self.loops.pop()
        if reached:
            self.stack.arrange(post.layout)
        if post.reached:
            self.resume(post)
        if (reached or post.reached) and self.block(loop.post):
            self.stack.arrange(head.layout)
            self.jump_if(loop.condition, True, head.label, loop)
        self.resume(end)
