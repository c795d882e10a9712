"""Writes the test module that plays transactions against a package. replay.move.in is its frame."""

import hashlib
from collections.abc import Mapping, Sequence
from pathlib import Path
from string import Template
from typing import Final

from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.interface import Method
from proofforge.harnesses.move.abi import MoveAbi
from proofforge.harnesses.move.accounts import seed_of
from proofforge.harnesses.move.sui import arguments, mailbox
from proofforge.harnesses.move.transactions import Transaction
from proofforge.harnesses.protocol import Inapplicable
from proofforge.harnesses.wire import bcs

# A constant holds at most 65,535 bytes, and a row is at most 266.
ROWS_PER_PAGE: Final = 200
PAGE_BYTES: Final = 60_000
FUNCTIONS_PER_DISPATCH: Final = 64

_FRAME: Final = Template(Path(__file__).with_name("replay.move.in").read_text(encoding="utf-8"))
_ACCESSOR: Final = (
    "fun {name}_at(tables: &Tables, row: &vector<u8>, at: u64): {type} "
    "{{ tables.all_{name}[row[at] as u64][row[at + 1] as u64] }}"
)
_LIVE: Final = Template(Path(__file__).with_name("live.move.in").read_text(encoding="utf-8"))
_LIVE_ACCESSOR: Final = (
    "fun {name}_at(tables: &Tables, row: &vector<u8>, at: u64): {type} "
    "{{ let mut value = tables.all_bytes[0][row[at + 1] as u64]; let input = &mut value; {unpacked} }}"
)
_DISPATCH: Final = (
    "fun dispatch_{number}(function: u64, state: &mut State, clock: &Clock, ctx: &TxContext, "
    "tables: &Tables, row: &vector<u8>): vector<u8> {{\n{cases}    {rest}\n}}"
)
_FIRST_ARGUMENT: Final = 10


def object_id(name: str) -> bytes:
    """The id that Sui gives the first object of the transaction that publishes under this name."""
    return hashlib.blake2b(b"\xf1" + seed_of(name) + bcs.integer(0), digest_size=32).digest()


def mutates(abi: MoveAbi, transaction: Transaction) -> bool:
    return transaction.method is not None and bool(abi.function(transaction.method)["mutatesState"])


def replay_module(
    abi: MoveAbi,
    publisher: str,
    transactions: Sequence[Transaction],
    expected: Sequence[bytes | None],
    tests: Mapping[str, str],
) -> str:
    """`expected` holds each transaction's observation, or None where it is taken to abort."""
    tables = {name: _Table(name) for name in ("address", "u64", "bytes")}
    methods = {method: at for at, method in enumerate(dict.fromkeys(each.method for each in transactions))}
    changing = {each.method: mutates(abi, each) for each in transactions}
    rows = []
    for transaction, observation in zip(transactions, expected, strict=True):
        values = _values(abi, transaction, observation)
        flags = (observation is not None) + 2 * changing[transaction.method]
        row = methods[transaction.method].to_bytes(2, "big") + bytes([0, flags])
        row += b"".join(tables.setdefault(name, _Table(name)).reference(value) for name, value in values)
        rows.append(f'x"{row.hex()}"')
    functions = (
        *(_ACCESSOR.format(name=name, type=table.type) for name, table in tables.items()),
        *(f"#[test] fun {name}() {{ {call} }}" for name, call in tests.items()),
    )
    return _module(abi, publisher, list(methods), tables, rows, functions)


def live_module(abi: MoveAbi, publisher: str) -> str:
    """The same module without transactions, which takes those of `live_message` as they come."""
    methods = _all_methods(abi)
    types = [t.AddressType(), t.U64, t.HashType()]
    types += (param.type for method in methods if method for param in method.params)
    functions = [
        _LIVE_ACCESSOR.format(name=name, type=_Table(name).type, unpacked=unpacked)
        for name, unpacked in arguments.table_unpackers(types).items()
    ]
    functions.append(_LIVE.substitute(piece_bytes=mailbox.PIECE_BYTES, seed=mailbox.MARK_SEED.hex()))
    return _module(abi, publisher, methods, {"bytes": _Table("bytes")}, [], functions)


def live_message(abi: MoveAbi, transaction: Transaction) -> bytes:
    values = [value[::-1] for _, value in _values(abi, transaction, None)]
    row = _all_methods(abi).index(transaction.method).to_bytes(2, "big") + bytes(2)
    row += b"".join(bytes([0, at]) for at in range(len(values)))
    return b"".join(map(bcs.blob, (row, *values)))[::-1]


def _all_methods(abi: MoveAbi) -> list[Method | None]:
    return [None, *filter(None, [abi.interface.init]), *abi.interface.entrypoints]


def _values(abi: MoveAbi, transaction: Transaction, observation: bytes | None) -> list[tuple[str, bytes]]:
    """What a row refers to: the name of each value's table, and its BCS."""
    params = transaction.method.params if transaction.method else ()
    pairs = zip(params, transaction.args, strict=True)
    return [
        ("address", abi.accounts.address(transaction.sender)),
        ("u64", milliseconds(transaction.time)),
        ("bytes", bcs.blob(hashlib.sha256(observation).digest() if observation else b"")),
        *(arguments.tabled(param.type, encoded) for param, encoded in pairs),
    ]


def _module(
    abi: MoveAbi,
    publisher: str,
    methods: list[Method | None],
    tables: Mapping[str, "_Table"],
    rows: list[str],
    functions: Sequence[str],
) -> str:
    paged = {f"all_{name}": (table.type, table.pages) for name, table in tables.items()}
    paged["rows"] = (
        "vector<u8>",
        [rows[at : at + ROWS_PER_PAGE] for at in range(0, len(rows), ROWS_PER_PAGE)],
    )
    events = (abi.details["events"][event.name]["name"] for event in abi.interface.events)
    return _FRAME.substitute(
        module=abi.module,
        digest=seed_of(abi.name).hex(),
        state=object_id(abi.name).hex(),
        publisher=abi.accounts.address(publisher).hex(),
        rows_per_page=ROWS_PER_PAGE,
        kinds=", ".join(f"type_name::with_defining_ids<package::{event}>()" for event in events),
        constants="\n".join(
            f"const {field.upper()}_{at}: vector<{type_}> = vector<{type_}>[{', '.join(page)}];"
            for field, (type_, pages) in paged.items()
            for at, page in enumerate(pages)
        ),
        table_fields=", ".join(f"{field}: vector<vector<{type_}>>" for field, (type_, _) in paged.items()),
        table_values=", ".join(
            f"{field}: vector[{', '.join(f'{field.upper()}_{at}' for at in range(len(pages)))}]"
            for field, (_, pages) in paged.items()
        ),
        functions="\n".join(
            (
                *_dispatchers(abi, methods),
                *arguments.unpackers(param.type for method in methods if method for param in method.params),
                *functions,
            )
        ),
    )


class _Table:
    """The distinct values of one type, as literals in pages of at most 256."""

    def __init__(self, name: str) -> None:
        self.type = "vector<u8>" if name == "bytes" else name
        self.pages: list[list[str]] = []
        self._room = 0
        self._references: dict[bytes, bytes] = {}

    def reference(self, encoded: bytes) -> bytes:
        if encoded not in self._references:
            if len(encoded) > self._room or len(self.pages[-1]) == 256:
                self.pages.append([])
                self._room = PAGE_BYTES
            if len(self.pages) > 256:
                raise Inapplicable(f"the run has more values of type {self.type} than one test module holds")
            self._references[encoded] = bytes([len(self.pages) - 1, len(self.pages[-1])])
            self.pages[-1].append(self._literal(encoded))
            self._room -= len(encoded)
        return self._references[encoded]

    def _literal(self, encoded: bytes) -> str:
        match self.type:
            case "address":
                return f"@0x{encoded.hex()}"
            case "bool":
                return {b"\0": "false", b"\1": "true"}[encoded]
            case "vector<u8>":
                return f'x"{bcs.Reader(encoded).blob().hex()}"'
        # Without the suffix, inferring the types takes time in the square of their number.
        return f"{int.from_bytes(encoded, 'little')}{self.type}"


def _dispatchers(abi: MoveAbi, methods: list[Method | None]) -> list[str]:
    """A chain of functions, since one may have only so many branches."""
    cases = [f"    if (function == {at}) {{ {_call(abi, method)} }};\n" for at, method in enumerate(methods)]
    groups = [cases[at : at + FUNCTIONS_PER_DISPATCH] for at in range(0, len(cases), FUNCTIONS_PER_DISPATCH)]
    onward = [f"dispatch_{at}(function, state, clock, ctx, tables, row)" for at in range(1, len(groups))]
    return [
        _DISPATCH.format(number=number, cases="".join(group), rest=rest)
        for number, (group, rest) in enumerate(zip(groups, (*onward, "vector[]"), strict=True))
    ]


def _call(abi: MoveAbi, method: Method | None) -> str:
    if method is None:
        return "return vector[]"
    function = abi.function(method)
    # Replays leave out what cannot mutate, and freezing the state has the compiler vouch for that.
    args = ["state" if function["mutatesState"] else "freeze(state)"]
    args += (arguments.fetched(p.type, _FIRST_ARGUMENT + 2 * at) for at, p in enumerate(method.params))
    args += ["clock"] * function["takesClock"] + ["ctx"] * (not method.view)
    call = f"package::{function['name']}({', '.join(args)})"
    return f"return encode({call})" if method.view and method.result else f"{call}; return vector[]"


def milliseconds(seconds: int) -> bytes:
    if 1000 * seconds > t.U64.max:
        raise Inapplicable(f"Sui's clock counts milliseconds in a u64, which cannot hold {seconds} s")
    return bcs.integer(1000 * seconds)
