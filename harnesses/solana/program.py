"""A deployed program as a client knows it: instructions built from its Anchor IDL and its interface."""

import json
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Final

from solders.instruction import Instruction
from solders.pubkey import Pubkey

from proofforge.compiler.build.artifact import Artifact
from proofforge.compiler.capabilities import CPI
from proofforge.compiler.contract.interface import Interface, Method
from proofforge.compiler.contract.solana_keys import AddressBook
from proofforge.compiler.contract.values import Json, Value
from proofforge.harnesses.solana.accounts import Accounts, Home, Sender
from proofforge.harnesses.solana.layouts import Layouts

DEFAULT_HEAP_BYTES: Final = 32 << 10


class Program:
    def __init__(self, program_id: Pubkey, idl: Json, interface: Interface, initializer: str | None) -> None:
        self.id = program_id
        self.interface = interface
        self.initializer = Method(initializer, interface.init_params) if initializer else None
        self.instructions = {instruction["name"]: instruction for instruction in idl["instructions"]}
        self.events = {bytes(event["discriminator"]): event["name"] for event in idl.get("events", ())}
        metadata = idl.get("metadata", {})
        self.heap_bytes = int(metadata.get("allocator", {}).get("heapBytes", DEFAULT_HEAP_BYTES))
        # Our IDL has a failure's exact name as its message, where Anchor's has a sentence.
        spelling = "msg" if "allocator" in metadata else "name"
        self.errors: dict[int, str] = {error["code"]: error[spelling] for error in idl.get("errors", ())}
        self._idl = idl
        self._home = Home(program_id, Pubkey.from_string(idl["address"]), lambda: self.layouts)
        self.migration: Method | None = None
        self.foreign = False
        self.only_moves_assets = False
        """Whether it has assets, and no other way to call a token program."""

    @classmethod
    def of(cls, artifact: Artifact, program_id: Pubkey) -> "Program":
        idl = json.loads(artifact.files[artifact.details["idl"]])
        program = cls(program_id, idl, artifact.interface, artifact.details.get("initializer"))
        if migration := artifact.details.get("migration"):
            written = artifact.interface.migrate
            program.migration = Method(migration, written.params if written else ())
        program.foreign = artifact.details.get("foreign", False)
        invokes = CPI in artifact.metadata.get("capabilities", ())
        program.only_moves_assets = bool(artifact.interface.assets) and not invokes
        return program

    @cached_property
    def layouts(self) -> Layouts:
        return Layouts(self._idl, self.id)

    def accounts(self, method: Method | None, args: Sequence[Value], sender: Sender) -> Accounts:
        """Of a call, or without a method, of the program's set-up."""
        described = self.instructions[method.name] if method else {"accounts": []}
        params = method.params if method else ()
        arguments = {param.name: (param.type, arg) for param, arg in zip(params, args, strict=True)}
        return Accounts(self._home, described, arguments, sender)

    def instruction(
        self,
        method: Method,
        args: Sequence[Value],
        signer: Pubkey,
        book: AddressBook,
        given: Mapping[str, Pubkey] | None = None,
    ) -> Instruction:
        """With the accounts that the IDL declares. `given` names any that it does not derive."""
        accounts = self.accounts(method, args, Sender(signer, book))
        accounts.keys.update(given or {})
        return accounts.instruction()
