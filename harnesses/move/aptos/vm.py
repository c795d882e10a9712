"""Drives the Aptos-derived VM over a dict. It writes to the dict only when a transaction succeeds."""

import ctypes as c
import hashlib
import itertools
import json
import os
import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from pathlib import Path
from typing import Any, Final, TypeAlias

from proofforge.compiler.contract.values import Json
from proofforge.harnesses.move.aptos.ffi import (
    Buffer,
    ForeignSlice,
    Library,
    LibraryError,
    Slice,
    contents,
    lend,
)
from proofforge.harnesses.protocol import Clock
from proofforge.harnesses.wire import bcs

GAS_LIMIT: Final = 400_000_000
"""In this VM's units. It pays for whatever Aptos's caps allow, above all for 10 MiB of writes."""
MAX_INSTANCES: Final = 8
FRAMEWORK_ADDRESS: Final = (1).to_bytes(32, "big")

Storage: TypeAlias = dict[bytes, bytes]

_PUBLISHED: Final = b"published"
"""Our own key in a storage, for a digest of all the code in it. The VM's keys begin with an address."""
_CONFIGURATION: Final = b"\1" + bcs.integer(1) + bcs.integer(16)
"""Allows Move 2 bytecode, and gives the caches of scripts and of modules their sizes in MiB."""

_BUFFER = c.POINTER(Buffer)
_READ = c.CFUNCTYPE(c.c_int32, c.c_void_p, ForeignSlice, _BUFFER, c.c_void_p)
_WRITE = c.CFUNCTYPE(c.c_int32, c.c_void_p, ForeignSlice, ForeignSlice, c.c_void_p)
_REMOVE = c.CFUNCTYPE(c.c_int32, c.c_void_p, ForeignSlice, c.c_void_p)
_FIND_ACCOUNT = c.CFUNCTYPE(c.c_int32, c.c_void_p, ForeignSlice, c.POINTER(c.c_bool))
_UNSUPPORTED = c.CFUNCTYPE(c.c_int32)
_OK, _OTHER_ERROR = 0, -1

_ABORT = re.compile(r"VM aborted: location=\w+::(\w+), code=(\d+)")
_ARITHMETIC_ERROR = re.compile(r"VM failure: status ARITHMETIC_ERROR .*location=\w+::(\w+)", re.DOTALL)


class _StorageCallbacks(c.Structure):
    _fields_ = (
        ("state", c.c_void_p),
        ("read", _READ),
        ("write", _WRITE),
        ("remove", _REMOVE),
        ("scan", _UNSUPPORTED),
    )


class _ChainCallbacks(c.Structure):
    """Queries, accounts, staking and prices. Only publishing asks anything: whether an account exists."""

    _fields_ = (
        ("state", c.c_void_p),
        ("query", _UNSUPPORTED),
        ("find_account", _FIND_ACCOUNT),
        *((f"unused_{at}", _UNSUPPORTED) for at in range(4)),
    )


@dataclass(frozen=True, slots=True)
class FunctionId:
    address: bytes
    module: str
    name: str
    type_args: tuple[bytes, ...] = ()
    """The BCS of each one's tag."""


CREATE_OBJECT: Final = FunctionId(FRAMEWORK_ADDRESS, "object", "create_owned")


class Space(IntEnum):
    """What a key of the storage names. The byte after its address says so."""

    CODE = 0
    CHECKSUM = 1
    RESOURCE = 2
    TABLE_ENTRY = 3
    TABLE = 4


@dataclass(frozen=True, slots=True)
class Read:
    space: Space
    size: int


@dataclass(frozen=True, slots=True)
class Write:
    key: bytes
    previous: bytes | None
    value: bytes | None

    @property
    def space(self) -> Space:
        return _space(self.key)

    @property
    def size(self) -> int:
        return len(self.key) + len(self.value or b"")


@dataclass(frozen=True, slots=True)
class Receipt:
    gas: int
    events: Sequence[tuple[str, Json]] = ()
    result: Json = None
    error: str | None = None
    reads: Sequence[Read] = ()
    writes: Sequence[Write] = ()

    def undo(self, storage: Storage) -> None:
        for write in reversed(self.writes):
            _put(storage, write.key, write.previous)

    def abort(self) -> tuple[str, int | None] | None:
        """The module and the code, which an arithmetic error lacks. None for any other error."""
        if found := _ABORT.search(self.error or ""):
            return found[1], int(found[2])
        found = _ARITHMETIC_ERROR.search(self.error or "")
        return (found[1], None) if found else None


class MoveVm:
    """Serves every chain of a process.

    An instance of the VM remembers a struct's layout by its name alone, and would apply it to another
    contract of that name. So each is used only with storages in which the same code was published.
    """

    def __init__(self, path: Path) -> None:
        # Otherwise a RUST_BACKTRACE of the user's makes every overflow cost milliseconds.
        os.environ.setdefault("RUST_LIB_BACKTRACE", "0")
        answering = ("initialize", "execute_contract", "execute_view_function")
        self._library = Library(path, (*answering, "new_unmanaged_vector"))
        functions = self._library.functions
        self._allocate = functions.new_unmanaged_vector
        self._allocate.argtypes = (c.c_bool, c.c_char_p, c.c_size_t)
        functions.allocate_vm.argtypes, functions.allocate_vm.restype = (Slice,), c.c_void_p
        functions.release_vm.argtypes, functions.release_vm.restype = (c.c_void_p,), None
        self._instances: dict[bytes, c.c_void_p] = {}
        self._storage: Storage = {}
        self._reads: dict[bytes, Read] = {}
        self._writes: list[Write] = []
        self._sessions = itertools.count(1)
        refuse = _UNSUPPORTED(lambda: _OTHER_ERROR)
        self._host = (
            _StorageCallbacks(None, _READ(self._read), _WRITE(self._write), _REMOVE(self._remove), refuse),
            _ChainCallbacks(None, refuse, _FIND_ACCOUNT(_no_account), *[refuse] * 4),
        )

    def genesis(self, framework: Sequence[bytes]) -> Storage:
        self._storage = {}
        arguments = (self._environment(Clock()), lend(bcs.blobs(framework)), lend(bcs.sequence([])))
        self._library.call("initialize", (self._instance(), *self._host, *arguments))
        return self._storage

    def publish(self, storage: Storage, clock: Clock, address: bytes, modules: Sequence[bytes]) -> Receipt:
        publish = FunctionId(FRAMEWORK_ADDRESS, "code", "publish")
        return self.transact(storage, clock, address, publish, [_noted(storage, modules)])

    def upgrade(
        self, storage: Storage, clock: Clock, sender: bytes, code_object: bytes, modules: Sequence[bytes]
    ) -> Receipt:
        upgrade = FunctionId(FRAMEWORK_ADDRESS, "code", "upgrade_object")
        return self.transact(storage, clock, sender, upgrade, [_noted(storage, modules), code_object])

    def transact(
        self, storage: Storage, clock: Clock, sender: bytes, function: FunctionId, args: Sequence[bytes]
    ) -> Receipt:
        receipt, answer = self._execute("execute_contract", storage, clock, [sender], function, args)
        if answer is None:
            return receipt
        events = [(answer.text(), json.loads(answer.text())) for _ in range(answer.length())]
        return replace(receipt, events=events)

    def view(self, storage: Storage, clock: Clock, function: FunctionId, args: Sequence[bytes]) -> Receipt:
        receipt, answer = self._execute("execute_view_function", storage, clock, [], function, args)
        return receipt if answer is None else replace(receipt, result=json.loads(answer.text()))

    def _execute(
        self,
        how: str,
        storage: Storage,
        clock: Clock,
        senders: list[bytes],
        to: FunctionId,
        args: Sequence[bytes],
    ) -> tuple[Receipt, bcs.Reader | None]:
        self._storage, self._reads, self._writes = storage, {}, []
        not_json = b"\0"
        message = (
            to.address
            + bcs.text(to.module)
            + bcs.text(to.name)
            + bcs.sequence(to.type_args)
            + bcs.blobs(args)
            + not_json
        )
        gas = c.c_uint64(GAS_LIMIT)
        signers = (lend(bcs.sequence(senders)),) if senders else ()
        arguments = (
            self._instance(),
            c.byref(gas),
            *self._host,
            self._environment(clock),
            *signers,
            lend(message),
        )
        answer, error = None, None
        try:
            answer = bcs.Reader(self._library.call(how, arguments))
        except LibraryError as refusal:
            error = str(refusal)
        reads = tuple(self._reads.values())
        return Receipt(GAS_LIMIT - gas.value, error=error, reads=reads, writes=self._writes), answer

    def _instance(self) -> c.c_void_p:
        functions, published = self._library.functions, self._storage.get(_PUBLISHED, b"")
        instance = self._instances.pop(published, None) or c.c_void_p(
            functions.allocate_vm(lend(_CONFIGURATION))
        )
        self._instances[published] = instance
        if len(self._instances) > MAX_INSTANCES:
            functions.release_vm(self._instances.pop(next(iter(self._instances))))
        return instance

    def _environment(self, clock: Clock) -> Slice:
        # The handles of new tables follow from the session's id, so no two transactions may share one.
        session = next(self._sessions)
        transaction_hash = session_id = bcs.integer(session, 256)
        next_account = bcs.integer(session * 100)
        return lend(
            bcs.integer(clock.height) + bcs.integer(clock.time) + next_account + transaction_hash + session_id
        )

    def _read(self, _state: int, key: ForeignSlice, found: Any, _error: int) -> int:
        if (value := self._storage.get(name := contents(key))) is not None:
            found[0] = self._allocate(False, value, len(value))
        self._reads[name] = Read(_space(name), len(value or b""))
        return _OK

    def _write(self, _state: int, key: ForeignSlice, value: ForeignSlice, _error: int) -> int:
        return self._change(contents(key), contents(value))

    def _remove(self, _state: int, key: ForeignSlice, _error: int) -> int:
        return self._change(contents(key), None)

    def _change(self, key: bytes, value: bytes | None) -> int:
        self._writes.append(Write(key, self._storage.get(key), value))
        _put(self._storage, key, value)
        return _OK


def has_module(storage: Storage, address: bytes, name: str) -> bool:
    return address + bytes([Space.CODE]) + bcs.text(name) in storage


def resource_key(holder: bytes, address: bytes, module: str, struct: str) -> bytes:
    return holder + bytes([Space.RESOURCE]) + address + bcs.text(module) + bcs.text(struct) + bcs.sequence([])


def modules_at(storage: Storage, address: bytes) -> set[str]:
    prefix = address + bytes([Space.CODE])
    return {bcs.Reader(key.removeprefix(prefix)).text() for key in storage if key.startswith(prefix)}


def holders(storage: Storage, type_tag: bytes) -> list[bytes]:
    """The addresses that hold a resource of this type."""
    ending = bytes([Space.RESOURCE]) + type_tag[1:]
    return [key[:32] for key in storage if key[32:] == ending]


def _noted(storage: Storage, modules: Sequence[bytes]) -> bytes:
    """Their BCS, which joins the storage's digest of its code."""
    code = bcs.blobs(modules)
    storage[_PUBLISHED] = hashlib.sha256(storage.get(_PUBLISHED, b"") + code).digest()
    return code


def _space(key: bytes) -> Space:
    return Space(key[32])


def _put(storage: Storage, key: bytes, value: bytes | None) -> None:
    if value is None:
        storage.pop(key, None)
    else:
        storage[key] = value


def _no_account(_state: int, _address: ForeignSlice, found: Any) -> int:
    found[0] = False
    return _OK
