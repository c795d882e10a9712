"""What the ERC-1967 proxy of an upgradeable contract shows the chain, and what that rules out."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Final

from proofforge.compiler.backends.evm.planning import abi
from proofforge.compiler.backends.protocol import BuildContext
from proofforge.compiler.contract import failures
from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.diagnostics import Diagnostic
from proofforge.compiler.contract.interface import EventField, EventSignature, Method
from proofforge.compiler.lowering.versions import IMPLIED_MIGRATION
from proofforge.compiler.targets.model import STORAGE_LAYOUT

IMPLEMENTATION_SLOT: Final = abi.digest("eip1967.proxy.implementation") - 1
ADMIN_SLOT: Final = abi.digest("eip1967.proxy.admin") - 1

UPGRADE: Final = Method(
    "upgradeToAndCall", (t.Member("newImplementation", t.ADDRESS), t.Member("data", t.BytesType(1)))
)
CHANGE_ADMIN: Final = Method("changeAdmin", (t.Member("newAdmin", t.ADDRESS),))
METHODS: Final = (UPGRADE, CHANGE_ADMIN)
UPGRADED: Final = EventSignature("Upgraded", (EventField("implementation", t.ADDRESS, indexed=True),))
ADMIN_CHANGED: Final = EventSignature(
    "AdminChanged", (EventField("previousAdmin", t.ADDRESS), EventField("newAdmin", t.ADDRESS))
)
EVENTS: Final = (UPGRADED, ADMIN_CHANGED)
FAILURES: Final = (failures.NOT_DEPLOYER, failures.REENTERED, failures.WRONG_CODE_VERSION)

COPIER: Final = bytes.fromhex("600b380380600b5f395ff3")
"""Initcode that deploys whatever follows it: `codecopy(0, 11, size)`, `return(0, size)`."""


def method_signature(method: Method) -> str:
    return abi.signature(method.name, (param.type for param in method.params))


def event_signature(event: EventSignature) -> str:
    return abi.signature(event.name, (field.type for field in event.fields))


def refusals(context: BuildContext) -> Iterator[Diagnostic]:
    source, old = context.source, context.predecessor
    if source.upgradeable:
        taken = {event_signature(event) for event in EVENTS}
        for event in source.events:
            if (signature := abi.signature(event.name, (field.type for field in event.fields))) in taken:
                message = f"the proxy of an upgradeable contract has the event `{signature}`"
                yield context.name_clash(message, event.span, "rename this event")
    # Without these, the build may still go behind a proxy of the user's own, and only its layout is checked.
    migrates = source.migration is not None and source.migration.name != IMPLIED_MIGRATION
    if old and not old.interface.upgradeable and (source.upgradeable or migrates):
        message = (
            f"target `{context.target.id}` cannot upgrade the old contract: "
            "it was not `upgradeable=True`, so it has no proxy"
        )
        hint = "deploy this version as a new contract"
        yield Diagnostic("PF0310", message, source.span, hint, context.target.id, STORAGE_LAYOUT)
