"""Writes the test module that sends a run's steps to a hand-written package, and reads what it spells."""

import hashlib
import re
from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from string import Template
from typing import Final

from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.interface import Method
from proofforge.harnesses.move.accounts import Accounts
from proofforge.harnesses.move.sui.ports.sources import INIT
from proofforge.harnesses.move.sui.script import PAGE_BYTES, milliseconds
from proofforge.harnesses.protocol import Call, Deploy, Emitted, Inapplicable, Outcome, Payment
from proofforge.harnesses.wire import bcs
from proofforge.harnesses.wire.binary import BCS, BinaryValues

SPELT_BYTES: Final = 500
"""By one test: each takes two calls, and the VM's stack holds 1,024."""

_FRAME: Final = Template(Path(__file__).with_name("wallet.move.in").read_text(encoding="utf-8"))
_CALL: Final = (
    "fun call_{}(world: &World, input: &mut BCS, value: u64, ctx: &mut TxContext): vector<u8> {{\n    {}\n}}"
)
_DIGITS: Final = "\n    ".join(f"if (digit == {digit}) spell(digits, code);" for digit in range(16))
_DIGIT = re.compile(r"^│ \tproofforge_wallet::spell\(.*:(\d+)\)$", re.MULTILINE)
_BIT = re.compile(r"^│ \tproofforge_wallet::bit_([01])\(", re.MULTILINE)


def aborted_step(told: str) -> int | None:
    """None if the test ended outside every transaction."""
    return int("".join(bits), 2) - 1 if (bits := _BIT.findall(told)) else None


class Script:
    """`steps` begin with `deploy`. Raises `Inapplicable`."""

    def __init__(self, deploy: Deploy, steps: Sequence[Deploy | Call], accounts: Accounts) -> None:
        self._deploy = deploy
        self._details = deploy.artifact.details
        self._accounts = accounts
        self._actors: dict[bytes, None] = {}
        self._values = BinaryValues(BCS, self._address, accounts.name)
        self.addresses = {
            name: f"0x{self._address(deploy.name if to is None else to).hex()}"
            if not isinstance(to, int)
            else f"0x{to:064x}"
            for name, to in self._details["addresses"].items()
        }
        interface = deploy.artifact.interface
        self._methods = [
            interface.init if isinstance(s, Deploy) else interface.method(s.method) for s in steps
        ]
        self._called = list(dict.fromkeys(filter(None, self._methods)))
        self._rows = [self._row(*pair) for pair in zip(steps, self._methods, strict=True)]
        self._events = {self._tag(struct): name for struct, name in self._details["events"].items()}
        self._first_digit_line = 0

    def module(self, length: int, aborting: Collection[int], tests: Mapping[str, str]) -> str:
        """For the first `length` steps."""
        kinds = (
            0 if at in aborting else 1 if at and method and method.view else 2
            for at, method in enumerate(self._methods[:length])
        )
        pages = _pages(self._rows[:length])
        bodies = [self._details["functions"][method.name] for method in self._called]
        calls = (
            f"if (function == {at}) call_{at}(world, input, value, ctx) else " for at in range(len(bodies))
        )
        numbered = self._details["numbered"]
        denies = any("::DenyList>" in body for body in bodies)
        text = _FRAME.substitute(
            actors=", ".join(f"@0x{address.hex()}" for address in self._actors),
            kinds=bytes(kinds).hex(),
            pages="\n".join(
                f"const ROWS_{at}: vector<vector<u8>> = {page};" for at, page in enumerate(pages)
            ),
            page_names=", ".join(f"ROWS_{at}" for at in range(len(pages))),
            page_bytes=SPELT_BYTES,
            spelling=_DIGITS,
            system_objects="sui::deny_list::create_for_testing(scenario.ctx());" * denies,
            numbered=", ".join("vector[]" for _ in numbered),
            numbering=" ".join(
                f"number<{type_}>(world, &effects, {at});" for at, type_ in enumerate(numbered)
            ),
            publishing=self._publishing(),
            first_hint=1 + len(self._details["inits"]),
            dispatch="".join(calls) + "vector[]",
            functions="\n".join(
                [_CALL.format(*each) for each in enumerate(bodies)]
                + [f"#[test] fun {name}() {{ {call} }}" for name, call in tests.items()]
            ),
        )
        self._first_digit_line = text.count("\n", 0, text.index(_DIGITS)) + 1
        return text

    def spelt(self, told: str) -> bytes:
        """By a test of the last `module`."""
        return bytes.fromhex("".join(f"{int(n) - self._first_digit_line:x}" for n in _DIGIT.findall(told)))

    def outcome(self, step: int, seen: bytes, events: Sequence[bytes], paid: Sequence[bytes]) -> Outcome:
        """Raises `Undecodable`."""
        method = self._methods[step]
        returns = self._values.decode([method.result], seen)[0] if step and method and method.result else None
        payments = (Payment(self._accounts.name(p[:32]), int.from_bytes(p[32:], "little")) for p in paid)
        emitted = (self._event(self._events[e[-4:]], e[:-4]) for e in events if e[-4:] in self._events)
        return Outcome(returns, tuple(emitted), tuple(payments))

    def _event(self, name: str, contents: bytes) -> Emitted:
        event = self._deploy.artifact.interface.event(name)
        values = (
            self._values.decode((f.type for f in event.fields), contents) if event and event.fields else ()
        )
        return Emitted(name, values, self._deploy.name)

    def _address(self, name: str) -> bytes:
        self._actors[address := self._accounts.address(name)] = None
        return address

    def _tag(self, struct: str) -> bytes:
        address, _, rest = struct.partition("::")
        return hashlib.sha256(f"{self.addresses[address][2:]}::{rest}".encode()).digest()[:4]

    def _row(self, step: Deploy | Call, method: Method | None) -> bytes:
        if step.value and not (method and method.payable):
            raise Inapplicable(
                f"`{method.name if method else 'init'}` takes no Coin<SUI>, so it is sent no value"
            )
        if step.value > t.U64.max:
            raise Inapplicable(f"a coin holds a u64, and not {step.value}")
        function = self._called.index(method) if method else len(self._called)
        args = zip((param.type for param in method.params) if method else (), step.args, strict=True)
        head = bcs.integer(function, 16) + self._address(step.caller) + milliseconds(step.clock.time)
        return head + bcs.integer(step.value) + b"".join(self._values.encode(*arg) for arg in args)

    def _publishing(self) -> str:
        """Each package is published by a transaction of its own, and only the last one's is the step's."""
        return " journal::take(); world.payments = vector[];\n        ".join(
            f"let ctx = &mut begin(sender, {hint}, time); "
            + "".join(f"{module}::{INIT}(ctx); " for module in modules)
            + "conclude(world);"
            for hint, modules in enumerate(self._details["inits"], 1)
        )


def _pages(rows: Sequence[bytes]) -> list[str]:
    """A constant holds only so many bytes."""
    pages: list[list[str]] = []
    room = 0
    for row in rows:
        if len(row) > PAGE_BYTES:
            raise Inapplicable(f"a call of {len(row):,} bytes is more than a test module can hold")
        if (size := len(bcs.blob(row))) > room:
            pages.append([])
            room = PAGE_BYTES
        pages[-1].append(f'x"{row.hex()}"')
        room -= size
    return [f"vector[{', '.join(page)}]" for page in pages]
