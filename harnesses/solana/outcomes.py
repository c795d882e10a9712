"""Reads a receipt as an outcome: the return data, Anchor's events, and the failure's name."""

import base64
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Final

from proofforge.compiler.contract import failures
from proofforge.compiler.contract.interface import Method
from proofforge.compiler.contract.solana_keys import AddressBook
from proofforge.compiler.contract.values import Value
from proofforge.harnesses.protocol import DEPLOYER, Emitted, Outcome
from proofforge.harnesses.solana import tokens
from proofforge.harnesses.solana.borsh import borsh
from proofforge.harnesses.solana.cluster import Receipt
from proofforge.harnesses.solana.discovery import missing_account
from proofforge.harnesses.solana.limits import passed_limit
from proofforge.harnesses.solana.program import Program
from proofforge.harnesses.wire.errors import Undecodable

_EVENT: Final = "Program data: "
_CPI_EVENT: Final = (0x1D9ACB512EA545E4).to_bytes(8, "little")
"""Starts the instruction by which `emit_cpi!` hands an event to its own program."""
_SYSTEM: Final = "11111111111111111111111111111111"
_SYSTEM_ERRORS: Final[Mapping[int | None, str]] = {0: "account already in use", 1: "insufficient lamports"}
_WRONG_ID: Final = "DeclaredProgramIdMismatch"
_BAD_SEEDS: Final = "Could not create program address"
"""The runtime traps, but this is how a program refuses text that is too long for a seed."""
_TRUNCATED: Final = "Log truncated"
_TOKEN_PROGRAMS: Final = frozenset(map(str, tokens.PROGRAMS.values()))
_SHORT_OF_FUNDS: Final = {(program, 1) for program in (_SYSTEM, *_TOKEN_PROGRAMS)}
"""The System program's and the token programs' error for a transfer of more than there is."""
_ANCHOR_ERROR: Final = re.compile(r"Program log: AnchorError .*Error Code: (\w+)\.")
_RUNTIME_LINE: Final = re.compile(r"Program \w+ (?P<verb>invoke|success|failed:|consumed (?P<units>\d+))")
_FAILED: Final = re.compile(r"Program (\w+) failed: (.*)", re.DOTALL)


@dataclass(frozen=True)
class Deployed:
    name: str
    program: Program
    deployer: str = DEPLOYER
    code: bytes = b""


class Decoder:
    def __init__(self, contracts: Mapping[str, Deployed], book: AddressBook) -> None:
        """`contracts` goes by program id, in base58."""
        self.contracts = contracts
        self.book = book

    def outcome(self, receipt: Receipt, called: Program, method: Method) -> Outcome:
        return replace(self._trace(receipt, called, method), cost=receipt.cost, peer_cost=_peer_cost(receipt))

    def _trace(self, receipt: Receipt, called: Program, method: Method) -> Outcome:
        if receipt.error is not None:
            names = {program: contract.name for program, contract in self.contracts.items()}
            if limit := passed_limit(receipt, method.name, names, not called.foreign):
                return Outcome(fault=limit)
            if _TRUNCATED in receipt.logs and not any(map(_FAILED.match, receipt.logs)):
                return Outcome(fault=f"{receipt.error}, and the logs that say whose it is were cut short")
            if (failure := self._failure(receipt, called)) == _WRONG_ID and called.foreign:
                return Outcome(
                    fault=f"{failure}: it was not built for {called.id}; give its id as `program_id`"
                )
            if failure is not None:
                return Outcome(failure=failure)
            return Outcome(fault=" ".join([str(receipt.error), *receipt.logs[-1:]]))
        try:
            events = tuple(self._events(receipt))
            return Outcome(self._returned(receipt, called, method), events)
        except Undecodable as error:
            return Outcome(fault=f"undecodable reply: {error}")

    def _failure(self, receipt: Receipt, called: Program) -> str | None:
        """A code means what the innermost failed program says that it means."""
        if called.foreign:
            return _foreign_failure(receipt, self.contracts)
        if receipt.reentered:
            return failures.REENTERED
        if receipt.short_of_rent:
            return failures.INSUFFICIENT_FUNDS
        if receipt.trapped:
            return None
        code = receipt.custom_code
        failed = (line.split()[1] for line in receipt.logs if line.split()[2:3] == ["failed:"])
        culprit = next(failed, str(called.id))
        if (culprit, code) in _SHORT_OF_FUNDS:
            return failures.INSUFFICIENT_FUNDS
        if culprit not in self.contracts:
            invoker = next(
                (self.contracts[each].program for each in failed if each in self.contracts), called
            )
            refuses_asset = culprit in _TOKEN_PROGRAMS and invoker.only_moves_assets
            return failures.PAYMENT_FAILED if refuses_asset else failures.PEER_FAILED
        if code is None or missing_account(receipt):
            return None
        return self.contracts[culprit].program.errors.get(code)

    def _returned(self, receipt: Receipt, called: Program, method: Method) -> Value | None:
        if method.result is None:
            return None
        if not receipt.return_data or receipt.return_data[0] != called.id:
            raise Undecodable("the program set no return data")
        return borsh(self.book).decode([method.result], receipt.return_data[1])[0]

    def _events(self, receipt: Receipt) -> Iterator[Emitted]:
        running: list[str] = []
        inner = iter(receipt.inner)
        for line in receipt.logs:
            if line == _TRUNCATED:
                if any(contract.program.events for contract in self.contracts.values()):
                    raise Undecodable("the runtime cut the logs short, so events may be lost")
            elif line.startswith(_EVENT):
                if running[-1] in self.contracts:
                    yield self._event(self.contracts[running[-1]], base64.b64decode(line[len(_EVENT) :]))
            elif len(words := line.split()) > 2 and words[0] == "Program" and not words[1].endswith(":"):
                if words[2] == "invoke":
                    data = next(inner, b"") if running else b""
                    emitter = self.contracts.get(words[1]) if running[-1:] == [words[1]] else None
                    if emitter and data.startswith(_CPI_EVENT):
                        yield self._event(emitter, data.removeprefix(_CPI_EVENT))
                    running.append(words[1])
                elif words[2] == "success":
                    running.pop()

    def _event(self, emitter: Deployed, data: bytes) -> Emitted:
        program = emitter.program
        tag = next((tag for tag in program.events if data.startswith(tag)), None)
        event = program.interface.event(program.events[tag]) if tag else None
        if tag and not event and program.foreign:  # its fields have types that we cannot read
            return Emitted(program.events[tag], (), emitter.name)
        if not tag or not event:
            raise Undecodable(f"no event has the discriminator {data[:8].hex()}")
        values = borsh(self.book).decode((field.type for field in event.fields), data[len(tag) :])
        return Emitted(event.name, values, emitter.name)


def _peer_cost(receipt: Receipt) -> int:
    """What the programs that the called one invoked have consumed. The runtime's built-in ones do not say."""
    depth = spent = 0
    for line in filter(None, map(_RUNTIME_LINE.match, receipt.logs)):
        if line["units"]:
            spent += int(line["units"]) if depth == 2 else 0
        else:
            depth += 1 if line["verb"] == "invoke" else -1
    return spent


def _foreign_failure(receipt: Receipt, contracts: Mapping[str, Deployed]) -> str | None:
    """The IDL's name for it, or Anchor's, or else the runtime's words. Rust fails by panicking too."""
    failed = next(filter(None, map(_FAILED.match, receipt.logs)), None)
    if failed is None:
        return None
    if receipt.trapped and not failed[2].startswith(_BAD_SEEDS):
        panics = (line for line in receipt.logs if "panicked" in line.lower())
        return next((line.removeprefix("Program log: ") for line in panics), None)
    culprit = contracts.get(failed[1])
    if culprit and receipt.custom_code is not None and receipt.custom_code in culprit.program.errors:
        return culprit.program.errors[receipt.custom_code]
    if meaning := _well_known_errors(failed[1]).get(receipt.custom_code):
        return f"{meaning} ({failed[2]})"
    return next((found[1] for found in map(_ANCHOR_ERROR.match, receipt.logs) if found), failed[2])


def _well_known_errors(program: str) -> Mapping[int | None, str]:
    """These programs fail with bare numbers, which would not tell one's errors from another's."""
    if program in _TOKEN_PROGRAMS:
        return {each["code"]: f"token: {each['name']}" for each in tokens.idl()["errors"]}
    return _SYSTEM_ERRORS if program == _SYSTEM else {}
