"""A program on Solana: its instructions, their accounts, and the search for those that are missing."""

import base64
import hashlib
import itertools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from .binary import Binary
from .calls import AnyCall, Chain, Contract, Event, Mode, tagged_event
from .errors import ChainError
from .solana_keys import derive, key_bytes, key_text
from .values import Json, Plain, Type

_BORSH = Binary(False, key_bytes, key_text)
_COMPUTE_BUDGET = "ComputeBudget111111111111111111111111111111"
_DEFAULT_HEAP_BYTES = 32 << 10
_MAX_ACCOUNTS = 64
_FIRST_OWN_CODE = 6100
_TOKEN_PROGRAMS = (
    "TokenkegQfeZyiNwAJbNbGKPFXCWuBvf9Ss623VQ5DA",
    "TokenzQdBNbLqP5VEhdkAS6EPFLC1PHnBqCXEpPxuEb",
)
_SHORT_OF_FUNDS = {(program, 1) for program in ("11111111111111111111111111111111", *_TOKEN_PROGRAMS)}
"""How the System program and the token programs refuse a transfer of more than there is."""
_MINT_SEED = hashlib.sha256(b"account:Mint").digest()[:8]
_STATE_SEED = hashlib.sha256(b"account:ContractState").digest()[:8]

_LOG = "Program log: "
_EVENT = "Program data: "
_TRUNCATED = "Log truncated"
_WANTS_WRITABLE = {f"{_LOG}MissingAccount: writable": True, f"{_LOG}MissingAccount: readonly": False}
_STACK_CHANGE = re.compile(r"Program (\w+) (invoke|success|failed: (.*))")
_CUSTOM_ERROR = re.compile(r"custom program error: 0x([0-9a-f]+)")
_OUT_OF_UNITS = re.compile(r"exceeded CUs meter|Computational budget exceeded")


@dataclass(frozen=True)
class AccountMeta:
    address: str
    signer: bool
    writable: bool


@dataclass(frozen=True)
class Instruction:
    program: str
    accounts: Sequence[AccountMeta]
    data: bytes


_MOST_UNITS = Instruction(_COMPUTE_BUDGET, (), b"\2" + (1_400_000).to_bytes(4, "little"))


@dataclass(frozen=True)
class SolanaRequest:
    mode: Mode
    instructions: Sequence[Instruction]
    """One transaction: any requests for heap and compute units, and then the call."""
    simulate: bool


@dataclass(frozen=True)
class SolanaReply:
    output: bytes = b""
    """The return data."""
    logs: Sequence[str] = ()
    error: str | None = None
    """The transaction's error, if it failed, as text in any form that keeps its name."""


class Solana(Chain[SolanaRequest, SolanaReply, str]):
    name = "solana"

    def __init__(
        self,
        program: str,
        caller: str,
        transport: Callable[[SolanaRequest], SolanaReply] | None = None,
    ) -> None:
        """`caller` signs."""
        super().__init__(key_text(derive([_STATE_SEED], key_bytes(program))), transport)
        self.program = program
        self.caller = caller
        self._token_programs: dict[str, str] = {}

    @property
    def issued_mint(self) -> str:
        """Of the token that the contract issues, if it does. Its program is SPL Token."""
        return key_text(derive([_MINT_SEED], key_bytes(self.program)))

    def add_asset(self, name: str, token: str, program: str = _TOKEN_PROGRAMS[0]) -> None:
        """`token` is the mint. Without this, each call finds the asset's accounts by simulations."""
        super().add_asset(name, token)
        self._token_programs[name] = program

    def retry(self, request: SolanaRequest, reply: SolanaReply) -> SolanaRequest | None:
        """The request with the account or the compute units that it lacked, or None if it lacked neither."""
        *budget, call = request.instructions
        if reply.error is None:
            return None
        if _OUT_OF_UNITS.search(_first_failure(reply.logs)[1]) and _MOST_UNITS not in budget:
            return replace(request, instructions=[*budget, _MOST_UNITS, call])
        for line, following in itertools.pairwise(reply.logs):
            if line in _WANTS_WRITABLE:
                accounts = _granted(call.accounts, following.removeprefix(_LOG), _WANTS_WRITABLE[line])
                if accounts != list(call.accounts) and len({a.address for a in accounts}) <= _MAX_ACCOUNTS:
                    return replace(request, instructions=[*budget, replace(call, accounts=accounts)])
        return None

    def events(
        self, contract: Contract[Event], logs: Iterable[str], error: object = None
    ) -> tuple[Event, ...]:
        """Give the transaction's `error` too: one that fails after its last instruction logs no failure."""
        return super().events(contract, logs if error is None else ())

    def _deliver(
        self, transport: Callable[[SolanaRequest], SolanaReply], call: AnyCall, request: SolanaRequest
    ) -> SolanaReply:
        """Sends only what has just passed a simulation. Each retry adds something, so they end."""
        attempt: SolanaRequest | None = replace(request, simulate=True)
        while attempt:
            reply = transport(attempt)
            if reply.error is None and not request.simulate:
                if _TRUNCATED in reply.logs and call.contract.events:
                    raise ChainError("nothing was sent: Solana would cut the logs short, and lose events")
                reply = transport(replace(attempt, simulate=False))
            attempt = self.retry(attempt, reply)
        return reply

    def _request(self, call: AnyCall, section: Json, value: int) -> SolanaRequest:
        method = call.method
        described = section["initializer"] if method.mode == "init" else section["methods"][method.name]
        data = bytes.fromhex(described["discriminator"]) + _BORSH.encode(method.params, call.args)
        accounts = [
            AccountMeta(key_text(self._resolve(each["address"], call)), each["signer"], each["writable"])
            for each in described["accounts"]
            if self._can_resolve(each["address"])
        ]
        heap = max(each["heapBytes"] for each in (section, *self._peers.values()))
        frame = Instruction(_COMPUTE_BUDGET, (), b"\1" + heap.to_bytes(4, "little"))
        instructions = [
            *([frame] if heap > _DEFAULT_HEAP_BYTES else []),
            Instruction(self.program, accounts, data),
        ]
        return SolanaRequest(method.mode, instructions, simulate=method.mode == "view")

    def _can_resolve(self, source: Json) -> bool:
        """The program asks for the accounts of a token that was not added."""
        if source["kind"] == "token":
            return source["asset"] in self._tokens
        return all(map(self._can_resolve, source.get("seeds", ())))

    def _resolve(self, source: Json, call: AnyCall) -> bytes:
        match source["kind"]:
            case "bytes":
                return bytes.fromhex(source["hex"])
            case "caller":
                return key_bytes(self.caller)
            case "program":
                return key_bytes(self.program)
            case "token":
                known = self._tokens if source["part"] == "mint" else self._token_programs
                return key_bytes(known[source["asset"]])
            case "argument":
                at = call.method.params.names.index(source["name"])
                return _BORSH.encode(call.method.params.parts[at], call.args[at])
        seeds = [self._resolve(seed, call) for seed in source["seeds"]]
        return derive(seeds, self._resolve(source["program"], call))

    def _failure(self, contract: Contract[Any], section: Json, reply: SolanaReply) -> str | None:
        if reply.error is None:
            return None
        program, cause = _first_failure(reply.logs)
        if "reentrancy not allowed" in cause:
            return "Reentered"
        code = int(custom[1], 16) if (custom := _CUSTOM_ERROR.fullmatch(cause)) else -1
        if "InsufficientFundsForRent" in reply.error or (program, code) in _SHORT_OF_FUNDS:
            return "InsufficientFunds"
        known = section if program == self.program else self._peers.get(program)
        if program and not known and section["callsAnyProgram"] and not _OUT_OF_UNITS.search(cause):
            return "PeerFailed"
        if program in _TOKEN_PROGRAMS and code >= 0:
            return "PaymentFailed"
        # Any peer shares the built-in codes.
        names = (known or section)["failures"] if known or code < _FIRST_OWN_CODE else {}
        if str(code) in names:
            return str(names[str(code)])
        raise ChainError(f"{reply.error} (program {program}: {cause})" if program else reply.error)

    def _result(self, type_: Type, call: AnyCall, section: Json, reply: SolanaReply) -> Plain:
        return _BORSH.decode(type_, reply.output)

    def _logs(self, reply: SolanaReply) -> Iterable[str]:
        return reply.logs

    def _events(
        self, contract: Contract[Any], section: Json, logs: Iterable[str]
    ) -> Iterator[tuple[Type, Plain]]:
        lines = list(logs)
        if _first_failure(lines)[0]:
            return  # A failure in any instruction undoes them all.
        if _TRUNCATED in lines and contract.events:
            raise ChainError("the transaction ran, but Solana cut its logs short, so events may be lost")
        running: list[str] = []
        for line in lines:
            if change := _STACK_CHANGE.match(line):
                running = [*running, change[1]] if change[2] == "invoke" else running[:-1]
            elif line.startswith(_EVENT) and running[-1:] == [self.program]:
                data = base64.b64decode(line.removeprefix(_EVENT))
                if (tag := data[:8].hex()) in section["events"].values():  # A later version may have more.
                    event = tagged_event(contract, section["events"], tag)
                    yield event, _BORSH.decode(event, data[8:])
        if running and contract.events:
            raise ChainError("the logs end before the transaction does, so it may have failed")


def _first_failure(logs: Iterable[str]) -> tuple[str, str]:
    """The innermost program that failed, and why."""
    changes = filter(None, map(_STACK_CHANGE.match, logs))
    return next(((change[1], change[3]) for change in changes if change[3]), ("", ""))


def _granted(accounts: Sequence[AccountMeta], address: str, writable: bool) -> list[AccountMeta]:
    if all(each.address != address for each in accounts):
        return [*accounts, AccountMeta(address, False, writable)]
    return [
        replace(each, writable=True) if writable and each.address == address else each for each in accounts
    ]
