"""Writes the test package that plays transactions on a stage. replay.move.in is its main module's frame."""

import hashlib
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from string import Template
from typing import Final

from proofforge.compiler.contract import types as t
from proofforge.harnesses.move.accounts import seed_of
from proofforge.harnesses.move.sui import arguments, mailbox
from proofforge.harnesses.move.sui.stage import Action, Package, Play, Stage, object_id
from proofforge.harnesses.move.sui.versions import side_by_side
from proofforge.harnesses.protocol import Inapplicable
from proofforge.harnesses.wire import bcs

ADDRESS_NAME: Final = "proofforge"
REPLAY_MODULE: Final = "proofforge__replay"
WALLET_MODULE: Final = "proofforge__wallet"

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
    "fun dispatch_{number}(function: u64, objects: &mut Objects, clock: &Clock, ctx: &mut TxContext, "
    "tables: &Tables, row: &vector<u8>): vector<u8> {{\n{cases}    {rest}\n}}"
)
_WALLET: Final = Path(__file__).with_name("wallet.move").read_text(encoding="utf-8")
_LEND_ID: Final = "#[test_only] public fun proofforge__id(state: &State): &UID { &state.id }"


def replay_package(
    stage: Stage, plays: Sequence[Play], expected: Sequence[bytes | None], tests: Mapping[str, str]
) -> dict[str, str]:
    """`expected` holds each transaction's observation, or None where it is taken to abort."""
    tables = {name: _Table(name) for name in ("address", "u64", "bytes")}
    actions = {action: at for at, action in enumerate(dict.fromkeys(each.action for each in plays))}
    rows = []
    for play, observation in zip(plays, expected, strict=True):
        values = _values(stage, play, observation)
        row = _row_head(actions[play.action], play, succeeds=observation is not None)
        row += b"".join(tables.setdefault(name, _Table(name)).reference(value) for name, value in values)
        rows.append(f'x"{row.hex()}"')
    functions = (
        *(_ACCESSOR.format(name=name, type=table.type) for name, table in tables.items()),
        *(f"#[test] fun {name}() {{ {call} }}" for name, call in tests.items()),
    )
    return _package(stage, list(actions), tables, rows, functions)


def live_package(stage: Stage, actions: Sequence[Action]) -> dict[str, str]:
    """The same without transactions, which takes those of `live_message` as they come."""
    types = [t.AddressType(), t.U64, t.HashType(), *(param for each in actions for param in each.params)]
    functions = [
        _LIVE_ACCESSOR.format(name=name, type=_Table(name).type, unpacked=unpacked)
        for name, unpacked in arguments.table_unpackers(types).items()
    ]
    functions.append(_LIVE.substitute(piece_bytes=mailbox.PIECE_BYTES, seed=mailbox.MARK_SEED.hex()))
    return _package(stage, actions, {"bytes": _Table("bytes")}, [], functions)


def live_message(stage: Stage, actions: Sequence[Action], play: Play) -> bytes:
    values = [value[::-1] for _, value in _values(stage, play, None)]
    row = _row_head(actions.index(play.action), play, succeeds=True)
    row += b"".join(bytes([0, at]) for at in range(len(values)))
    return b"".join(map(bcs.blob, (row, *values)))[::-1]


def _row_head(action: int, play: Play, succeeds: bool) -> bytes:
    return action.to_bytes(2) + bytes([0, succeeds + 2 * play.action.mutates])


def _values(stage: Stage, play: Play, observation: bytes | None) -> list[tuple[str, bytes]]:
    """What a row refers to: the name of each value's table, and its BCS."""
    return [
        ("address", stage.accounts.address(play.sender)),
        ("u64", milliseconds(play.time)),
        ("bytes", bcs.blob(hashlib.sha256(observation).digest() if observation else b"")),
        *(arguments.tabled(*pair) for pair in zip(play.action.params, play.args, strict=True)),
    ]


def _package(
    stage: Stage,
    actions: Sequence[Action],
    tables: Mapping[str, "_Table"],
    rows: list[str],
    functions: Sequence[str],
) -> dict[str, str]:
    paged = {f"all_{name}": (table.type, table.pages) for name, table in tables.items()}
    paged["rows"] = (
        "vector<u8>",
        [rows[at : at + ROWS_PER_PAGE] for at in range(0, len(rows), ROWS_PER_PAGE)],
    )
    packages = stage.packages.values()
    objects = [(each.state, f"{each.module}::State", each.state) for each in packages]
    objects += [("wallet", "wallet::Wallet", "wallet::new(ctx)")] * bool(stage.tokens)
    events = (f"{stage.packages[name].module}::{struct}" for name, struct in stage.events)
    replay = _FRAME.substitute(
        module=REPLAY_MODULE,
        digest=seed_of("").hex(),
        rows_per_page=ROWS_PER_PAGE,
        object_fields=", ".join(f"{field}: {type_}" for field, type_, _ in objects),
        object_values=", ".join(f"{field}: {value}" for field, _, value in objects),
        publishing="\n".join(_publishing(stage, each) for each in packages),
        movements="\n    ".join(_movements(stage)),
        kinds=", ".join(f"type_name::with_defining_ids<{event}>()" for event in events),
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
                *[f"use {ADDRESS_NAME}::{WALLET_MODULE} as wallet;"] * bool(stage.tokens),
                *(f"public struct {stage.tokens[name]} has drop {{}}" for name in stage.created),
                *_dispatchers(actions),
                *arguments.unpackers(param for action in actions for param in action.params),
                *functions,
            )
        ),
    )
    modules = {REPLAY_MODULE: replay, **({WALLET_MODULE: _WALLET} if stage.tokens else {})}
    for package in packages:
        for name, text in side_by_side(package.versions, package.address).items():
            lends = package.coins and package.module.endswith(f"::{name}")
            modules[f"{package.address}_{name}"] = (
                f"{text.rpartition('}')[0]}{_LEND_ID} }}" if lends else text
            )
    return {f"sources/{name}.move": text for name, text in modules.items()}


def _publishing(stage: Stage, package: Package) -> str:
    publisher, digest = stage.accounts.address(package.publisher).hex(), seed_of(package.name).hex()
    init = package.function(package.versions[0], "init_for_testing")
    state = object_id(package.name).hex()
    return (
        f'    {init}(&mut tx_context::new(@0x{publisher}, x"{digest}", 0, 0, 0));\n'
        f"    let {package.state} = sui::test_scenario::take_newly_shared(@0x{state});"
    )


def _movements(stage: Stage) -> Iterator[str]:
    if not stage.tokens:
        yield "vector[]"
        return
    yield "let recipients = sui::test_scenario::end_with_recipients();"
    for number, type_ in enumerate(stage.tokens.values()):
        yield f"objects.wallet.collect<{type_}>({number}, recipients);"
    for package in stage.packages.values():
        state = f"{package.module}::proofforge__id(&objects.{package.state})"
        for asset, token in package.coins.items():
            args = f'{stage.number_of(token)}, {state}, x"{asset.encode().hex()}"'
            yield f"objects.wallet.look_at<{stage.tokens[token]}>({args});"
    yield "objects.wallet.take_movements()"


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


def _dispatchers(actions: Sequence[Action]) -> list[str]:
    """A chain of functions, since one may have only so many branches."""
    cases = [f"    if (function == {at}) {{ {action.code} }};\n" for at, action in enumerate(actions)]
    groups = [cases[at : at + FUNCTIONS_PER_DISPATCH] for at in range(0, len(cases), FUNCTIONS_PER_DISPATCH)]
    onward = [f"dispatch_{at}(function, objects, clock, ctx, tables, row)" for at in range(1, len(groups))]
    return [
        _DISPATCH.format(number=number, cases="".join(group), rest=rest)
        for number, (group, rest) in enumerate(zip(groups, (*onward, "vector[]"), strict=True))
    ]


def milliseconds(seconds: int) -> bytes:
    if 1000 * seconds > t.U64.max:
        raise Inapplicable(f"Sui's clock counts milliseconds in a u64, which cannot hold {seconds} s")
    return bcs.integer(1000 * seconds)
