"""How tokens reach a CosmWasm contract and leave it. See cosmwasm_assets.wat.

A denomination comes as the call's funds. A CW20 comes with its own `receive` message, or else is pulled from
the caller's allowance: the call then waits in a message's payload, and its body runs in `reply`.

No balance is known from before a `receive`, so any surplus counts towards it. While CW20s are under way the
surplus is not a gift, and `receive` is refused. So is `migrate`, whose code would misread a waiting call.
"""

from collections.abc import Callable, Iterator
from typing import Final

from proofforge.compiler.backends.wasm.chains import cosmwasm_messages as messages
from proofforge.compiler.backends.wasm.codegen import json_reader, json_writer, memory, storage
from proofforge.compiler.backends.wasm.codegen.json_reader import expect
from proofforge.compiler.backends.wasm.codegen.json_writer import Piece, write
from proofforge.compiler.backends.wasm.codegen.scope import arguments
from proofforge.compiler.backends.wasm.codegen.unit import Unit
from proofforge.compiler.backends.wasm.planning.plan import ROOT
from proofforge.compiler.backends.wasm.syntax import nodes as w
from proofforge.compiler.backends.wasm.syntax.nodes import Code, Node
from proofforge.compiler.contract import failures as f
from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.diagnostics import Diagnostic
from proofforge.compiler.contract.interface import Paid
from proofforge.compiler.ir import nodes as n
from proofforge.compiler.ir.module import Asset, Function
from proofforge.compiler.ir.operations.assets import Operation
from proofforge.compiler.targets.cosmwasm import DENOM_BYTES, TOKEN
from proofforge.compiler.targets.wasm import LENGTH_BYTES

RECEIVE: Final = "receive"
TOKENS_QUERY: Final = "proofforge.assets"
"""Tells a client which token each asset is. No method can have this name."""
MESSAGE_BYTES: Final = 768
"""No message to a token or to the bank is longer, and no query of a balance."""

_PULL: Final = 1
_UNDER_WAY_KEY: Final = bytes([ROOT, 0])
"""The root record's key is its first byte, so no other starts with that."""
_OPENING: Final = '{"ok":{"attributes":[],"events":[],"data":null,"messages":['
_MOST_PAYLOAD_BYTES: Final = 128 << 10
_DUE_BYTES: Final = 40
_BINARY: Final = t.StructType("<binary>", (t.Member("start", t.U32), t.Member("size", t.U32)))
_ENVELOPE: Final = (t.Member("sender", t.ADDRESS), t.Member("amount", t.U128), t.Member("msg", _BINARY))
_COIN: Final = (t.Member("amount", t.U128), t.Member("denom", t.StringType(DENOM_BYTES)))
_KEPT: Final[tuple[tuple[t.Type, Node], ...]] = (
    (t.ADDRESS, w.address("$env.caller")),
    (t.U128, w.address("$env.attached_value")),
)
"""What a reply is not told of the call."""


def can_be_sent(entry: Function) -> bool:
    """Whether `receive` reaches it. A token may name any sender, and must not spend their other tokens."""
    return len(entry.paid) == 1


def perform(unit: Unit, call: n.CapabilityCall, args: list[Node]) -> tuple[Code, list[Node]]:
    if call.operation == Operation.COLLECT:
        # Before the body began, the argument was lowered to what arrived.
        return [], [args[1]]
    return [w.call(f"$assets.{call.operation}", *args)], []


def _under_way() -> list[Piece]:
    """The queued messages. The last is left open, and asks for a reply whatever comes of it."""
    all_but_the_ending = ("i32.sub", ("global.get", "$payments.size"), w.i32(len(messages.ON_ERROR)))
    return [
        w.call("$assets.count_under_way", w.i32(1)),
        w.call("$out.bytes", w.address("$payments"), all_but_the_ending),
        '"always"',
    ]


def _write_payments() -> Code:
    """A transfer that goes first is made before anyone else's code runs, and needs no reply."""
    as_they_are = w.call("$out.bytes", w.address("$payments"), ("global.get", "$payments.size"))
    return [w.when(("global.get", "$assets.transfer_waits"), write([*_under_way(), "}"]), [as_they_are])]


class Assets:
    def __init__(self, unit: Unit, denom: str, run: Callable[[Function], Code]) -> None:
        """`run` finishes a call of an entry whose arguments are in place, and whose root record is loaded."""
        self._unit, self._denom, self._run = unit, denom, run
        self._pulling = [entry for entry in unit.module.entrypoints if self._of_others(entry)]
        self._dues_at = 4 + unit.layout.offsets([type_ for type_, _ in _KEPT])[-1]
        self._arguments_at = self._dues_at + _DUE_BYTES * len(unit.module.assets)
        self._argument_bytes = max(map(self._size_of_arguments, self._pulling), default=0)
        self._saved_bytes = self._arguments_at + self._argument_bytes
        # A waiting call: the entry's number, what `_KEPT` lists, a due for each asset, and the arguments.
        self._saved = unit.program.reserve("$assets.saved", self._saved_bytes + 2)
        unit.spellings[_BINARY] = "binary"

    @property
    def waiting_bytes(self) -> int:
        """The longest response of a call that waits for its tokens."""
        return MESSAGE_BYTES * (len(self._unit.module.assets) + 1) + messages.base64_bytes(self._saved_bytes)

    def refusals(self) -> Iterator[Diagnostic]:
        for entry in self._pulling:
            if (size := self._arguments_at + self._size_of_arguments(entry)) > _MOST_PAYLOAD_BYTES:
                message = (
                    f"a call of `{entry.name}` keeps {size:,} bytes while a CW20 pays it, "
                    f"of {_MOST_PAYLOAD_BYTES:,} allowed"
                )
                yield self._unit.context.over_limit("paid", message, entry.span, "give it smaller arguments")

    def called(self, entry: Function) -> Code:
        """Follows the reading of the arguments of an entry that is paid, and was called straight."""
        others = self._of_others(entry)
        if not others:
            funds = w.call("$cosmwasm.accept_funds" if entry.payable else "$cosmwasm.refuse_funds")
            return [funds, self._load_root(), self._finish(entry)]
        turn = [
            *(w.call("$assets.take_from_coin", self._token(paid.asset), self._due(paid)) for paid in others),
            w.call("$assets.accept_rest" if entry.payable else "$assets.refuse_rest"),
            ("br", "$coins"),
        ]
        wait = w.call("$assets.wait", w.i32(self._pulling.index(entry)))
        return [
            self._load_root(),
            *(self._expect(entry, paid) for paid in others),
            w.call("$assets.open_funds"),
            ("loop", "$coins", w.when(w.call("$assets.next_coin"), turn)),
            *(w.call("$assets.pull", *self._account(paid)) for paid in others),
            w.when(("global.get", "$payments.size"), [wait], [self._finish(entry)]),
        ]

    def received(self) -> Code:
        """Returns if one of the contract's tokens sent it. Anyone else means the entry `receive`, if any."""
        caller, own = w.address("$env.caller"), w.address("$env.self_address")
        code = [w.call("$env.read_caller"), w.call("$env.read_self_address"), self._load_root()]
        for asset in self._unit.module.assets:
            if asset.issued:
                is_sender = w.call("$text.equal", caller, own, w.i32(self._unit.layout.address_bytes))
            else:
                is_sender = w.call("$assets.is", self._token(asset.name), w.i32(1), caller)
            code.append(w.when(is_sender, [*self._receive(asset), ("return",)]))
        return code

    def replied(self) -> Code:
        unit = self._unit
        is_done = ("i32.eqz", w.call("$assets.read_reply", self._saved))
        code = [w.when(is_done, [*write([_OPENING + "]}}"]), ("return",)])]
        kept = memory.read_all(unit.layout, w.offset(self._saved, 4), [type_ for type_, _ in _KEPT])
        code += [memory.write(unit, *place, value) for place, value in zip(_KEPT, kept, strict=True)]
        restore = (self._arguments(), w.offset(self._saved, self._arguments_at), w.i32(self._argument_bytes))
        code += [w.call("$copy", *restore), self._load_root()]
        for number, entry in enumerate(self._pulling):
            resumed = [*(self._measure(entry, paid) for paid in self._of_others(entry)), self._finish(entry)]
            code.append(w.when(("i32.eq", w.access("i32.load", self._saved), w.i32(number)), resumed))
        return code

    def tell_tokens(self) -> Code:
        unit = self._unit
        tokens = [
            (asset.name, TOKEN, self._token(asset.name)) for asset in unit.module.assets if asset.bound_by
        ]
        size = json_writer.longest_object(unit.layout, [each[:2] for each in tokens])
        unit.program.reserve("$text", size + 2)
        unit.program.reserve("$response", messages.base64_bytes(size) + len('{"ok":""}'))
        answer = messages.in_base64(json_writer.object_pieces(unit, tokens))
        return [self._load_root(), *write(['{"ok":', *answer, "}"])]

    def define(self) -> None:
        """Supplies cosmwasm_assets.wat with what is mostly literal JSON."""
        unit, program = self._unit, self._unit.program
        native = f"native:{self._denom}".encode()
        program.constants["$NATIVE_TOKEN"] = w.text(len(native).to_bytes(LENGTH_BYTES, "little") + native)
        program.constants["$UNDER_WAY_KEY"] = w.text(_UNDER_WAY_KEY)
        for buffer in ("$text", "$assets.request"):
            program.reserve(buffer, MESSAGE_BYTES)
        token = w.call("$assets.write_name", w.get("$token"))
        amount = json_writer.write_value(unit, t.U128, w.get("$amount"))
        to, caller, own = (
            json_writer.write_value(unit, t.ADDRESS, each)
            for each in (w.get("$to"), w.address("$env.caller"), w.address("$env.self_address"))
        )
        balance = messages.in_base64(['{"balance":{"address":', own, "}}"])
        query: list[Piece] = ['{"wasm":{"smart":{"contract_addr":', token, ',"msg":', *balance, "}}}"]
        transfer: list[Piece] = ['{"transfer":{"recipient":', to, ',"amount":', amount, "}}"]
        pull: list[Piece] = ['{"transfer_from":{"owner":', caller, ',"recipient":', own]
        send = w.when(
            w.call("$assets.is_cw20", w.get("$token")),
            [
                ("global.set", "$assets.transfer_waits", ("global.get", "$payments.size")),
                *messages.queued(messages.execute(messages.PAYMENT, token, transfer)),
            ],
            messages.queued(messages.bank_send(to, token, amount)),
        )
        for name, body, params in (
            ("write_balance_query", write(query), ["$token"]),
            ("send", [send], ["$token", "$to", "$amount"]),
            (
                "queue_pull",
                messages.queued(messages.execute(_PULL, token, [*pull, ',"amount":', amount, "}}"])),
                ["$token", "$amount"],
            ),
            ("read_coin", [json_reader.read_object(unit, _COIN, w.address("$assets.coin"))], []),
            ("wait", self._wait(), ["$entry"]),
            ("write_payments", _write_payments(), []),
        ):
            program.add(w.function(f"$assets.{name}", body, [(param, w.I32) for param in params]))

    def _wait(self) -> Code:
        """Answers with the pulls."""
        saved = self._saved
        payload = w.call("$out.base64", saved, w.call("$trimmed", saved, w.i32(self._saved_bytes)))
        return [
            w.access("i32.store", saved, w.get("$entry")),
            *memory.write_all(self._unit, w.offset(saved, 4), list(_KEPT)),
            w.call(
                "$copy", w.offset(saved, self._arguments_at), self._arguments(), w.i32(self._argument_bytes)
            ),
            *write([_OPENING, *_under_way(), ',"payload":"', payload, '"}]}}']),
        ]

    def _receive(self, asset: Asset) -> Code:
        unit, types = self._unit, [member.type for member in _ENVELOPE]
        envelope = unit.program.reserve("$assets.envelope", unit.layout.offsets(types)[-1])
        sender, amount, message = memory.read_all(unit.layout, envelope, types)
        end = ("global.get", "$cosmwasm.message_end")
        finish = [expect("}"), w.call("$json.finish", end)]
        opening = [
            expect(":"),
            json_reader.read_object(unit, _ENVELOPE, envelope),
            *finish,
            w.call("$cosmwasm.refuse_funds"),
            w.call("$assets.act_for", sender),
            ("global.set", "$cosmwasm.message_end", w.call("$assets.open_binary", message)),
            expect("{"),
        ]
        code = [
            w.call(unit.shared("open_receive", ("open_receive",), lambda name: w.function(name, opening)))
        ]
        if asset.bound_by:
            code.append(w.call("$assets.refuse_under_way"))
        for entry in filter(can_be_sent, unit.module.entrypoints):
            (paid,) = entry.paid
            if paid.asset == asset.name:
                brought = [expect(":"), *self._read_others(entry, amount), *finish]
                if asset.bound_by:
                    brought += [self._expect(entry, paid), self._measure(entry, paid)]
                brought += [self._finish(entry), ("return",)]
                code.append(w.when(json_reader.matches(entry.public_name or ""), brought))
        return [*code, w.fail(f.BAD_INPUT)]

    def _read_others(self, entry: Function, amount: Node) -> Code:
        """The message leaves out the parameter that the token fills."""
        unit, params = self._unit, self._unit.signature(entry).params
        at = [param.name for param in params].index(entry.paid[0].param)
        starts, first = unit.layout.offsets([param.type for param in params]), arguments(unit, entry)
        read = unit.program.reserve("$assets.arguments", starts[-1])
        rest = w.i32(starts[-1] - starts[at + 1])
        return [
            json_reader.read_object(unit, (*params[:at], *params[at + 1 :]), read),
            w.call("$copy", first, read, w.i32(starts[at])),
            memory.write(unit, t.U128, w.offset(first, starts[at]), amount),
            w.call("$copy", w.offset(first, starts[at + 1]), w.offset(read, starts[at]), rest),
        ]

    def _finish(self, entry: Function) -> Node:
        words = ("finish", entry.name)
        return w.call(self._unit.shared(words, words, lambda name: w.function(name, self._run(entry))))

    def _of_others(self, entry: Function) -> list[Paid]:
        return [paid for paid in entry.paid if self._unit.module.asset(paid.asset).bound_by]

    def _expect(self, entry: Function, paid: Paid) -> Node:
        return memory.write(self._unit, t.U128, self._due(paid), self._amount(entry, paid))

    def _measure(self, entry: Function, paid: Paid) -> Node:
        return w.call("$assets.measure", *self._account(paid), self._amount(entry, paid))

    def _account(self, paid: Paid) -> tuple[Node, Node, Node]:
        held = self._unit.module.asset(paid.asset).held
        return self._token(paid.asset), self._variable(held.name), self._due(paid)

    def _due(self, paid: Paid) -> Node:
        at = [asset.name for asset in self._unit.module.assets].index(paid.asset)
        return w.offset(self._saved, self._dues_at + _DUE_BYTES * at)

    def _amount(self, entry: Function, paid: Paid) -> Node:
        unit = self._unit
        places = memory.read_all(unit.layout, arguments(unit, entry), [param.type for param in entry.params])
        return places[[param.name for param in unit.signature(entry).params].index(paid.param)]

    def _arguments(self) -> Node:
        return self._unit.program.reserve("$arguments", self._argument_bytes)

    def _size_of_arguments(self, entry: Function) -> int:
        return self._unit.layout.offsets([param.type for param in entry.params])[-1]

    def _token(self, asset: str) -> Node:
        return self._variable(f".{asset}.token")

    def _variable(self, name: str) -> Node:
        """An asset's variables are small, and so in the root record."""
        plan = self._unit.plan
        return w.offset(storage.record_address(self._unit, plan.records[ROOT]), plan.variables[name].offset)

    def _load_root(self) -> Node:
        return ("drop", storage.load_record(self._unit, self._unit.plan.records[ROOT]))
