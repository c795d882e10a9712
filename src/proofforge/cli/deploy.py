"""`proofforge deploy`: build a contract, put it on a node, initialise it and keep a record."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from proofforge.cli import options
from proofforge.cli.output import fail, say, warn, working
from proofforge.cli.refusals import reporting_refusals
from proofforge.compiler.build import pipeline
from proofforge.compiler.build.artifact import Artifact
from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.diagnostics import UsageError
from proofforge.compiler.contract.values import BadValue, Json, Value, from_named
from proofforge.compiler.environment.recursion import default_recursion
from proofforge.harnesses.nodes.addresses import addresses_in
from proofforge.harnesses.nodes.deployment import Deployer, Progress, Recorded, find_deployer
from proofforge.harnesses.nodes.endpoint import Endpoint
from proofforge.harnesses.nodes.errors import NodeError, describe
from proofforge.harnesses.nodes.journal import Journal, open_journal
from proofforge.harnesses.nodes.network import reach_directly
from proofforge.harnesses.nodes.record import (
    intent_of,
    parameters_of,
    prepare_folder,
    read_record,
    write_record,
)
from proofforge.harnesses.protocol import Inapplicable, Outcome
from proofforge.testkit.running.selection import parse_options, select_targets


def command(
    file: options.ContractFile,
    target: Annotated[
        str, typer.Option("-t", "--target", metavar="TARGET", help="evm, solana, near, cosmwasm or aptos.")
    ],
    rpc: Annotated[str, typer.Option("--rpc", metavar="URL", help="The node.")],
    arguments: Annotated[
        list[str] | None,
        typer.Option("--arg", metavar="NAME=VALUE", help="An argument of __init__, or of @migrate. Repeats."),
    ] = None,
    upgrade: Annotated[
        Path | None, typer.Option(metavar="RECORD", help="Upgrade the deployment that this file records.")
    ] = None,
    upgrade_from: Annotated[
        Path | None,
        typer.Option(metavar="OLD_ARTIFACT", help="The deployed build, for a record that keeps none."),
    ] = None,
    account: Annotated[
        str | None, typer.Option(metavar="ID", help="On NEAR, where to deploy. Default: CONTRACT.SIGNER.")
    ] = None,
    priority_fee: Annotated[
        int | None,
        typer.Option(
            metavar="N",
            min=0,
            max=2**63 - 1,
            help="For each unit of gas: wei on the EVM, micro-lamports on Solana, octas on Aptos, "
            "millionths of the fee's coin on CosmWasm.",
        ),
    ] = None,
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="DIR", help="Where to keep the record.")
    ] = Path("deployments"),
    yes: Annotated[
        bool, typer.Option("--yes", help="Do not ask before using a URL that is not loopback.")
    ] = False,
    level: options.Level = 1,
    assignments: options.Assignments = None,
    assembler: options.Assembler = None,
) -> None:
    """Deploy and initialise a contract, or upgrade one. The key comes from a key file or the environment.

    If it is interrupted, the same command goes on where it stopped.
    """
    [chosen] = select_targets([target])
    kind, endpoint = find_deployer(chosen.id), Endpoint.parse(rpc)
    if account and not kind.takes_account:
        raise UsageError(f"--account is for NEAR; on `{chosen.id}` the chain chooses the address")
    if priority_fee is not None and kind.fee_unit is None:
        raise UsageError(f"`{chosen.id}` has no priority fee: its protocol sets one gas price for everyone")
    if upgrade_from and not upgrade:
        raise UsageError("--upgrade-from needs --upgrade RECORD, which says where that build is deployed")
    if upgrade and account:
        raise UsageError("--account is for a new deployment; the record says where an upgrade goes")
    old = read_record(upgrade, chosen.id, upgrade_from) if upgrade else None
    with reporting_refusals(file):
        module = pipeline.load_contract(file, [chosen])
        # An option such as the coin's denomination must not fall back to its default.
        kept = old.artifact.metadata["options"] if old else {}
        given = {**kept, **parse_options(assignments, assembler)}
        replaced = old.artifact if old else None
        artifact = pipeline.build(
            module, chosen, given, bool(level), to_deploy=True, upgrade_from=replaced
        ).artifact
    _check_deployable(artifact)
    args = _read_arguments(artifact, arguments or [], kind, old)
    deployer = kind(endpoint.url, account, priority_fee)
    if endpoint.is_loopback:
        reach_directly(endpoint.host)
    elif not yes:
        fee = f", with a priority fee of {priority_fee:,} {kind.fee_unit}" if priority_fee else ""
        over = f" in place of the code at {old.address}" if old else ""
        _confirm(f"{module.name} to {endpoint.origin}{over}, paid for by {deployer.progress.deployer}{fee}")
    intent = intent_of(artifact, args, deployer.progress.deployer, account, old)
    with open_journal(prepare_folder(output, artifact), intent) as journal:
        if old:
            journal.only_network, deployer.progress.details = old.network, dict(old.details)
        if journal.resumed:
            warn(f"note: resuming the deployment in {journal.path}")
        troubles: tuple[type[Exception], ...] = (NodeError, Inapplicable, *deployer.client_errors)
        outcome = None
        try:
            with working(f"deploying to {endpoint.origin}"):
                outcome = (
                    deployer.upgrade(old, artifact, args, journal)
                    if old
                    else deployer.deploy(artifact, args, journal)
                )
        except troubles as error:
            fail(f"error: cannot deploy to {endpoint.origin}: {endpoint.scrub(describe(error))}")
        finally:
            _conclude(journal, artifact, endpoint, deployer.progress, outcome, old)
    if outcome.failure is not None:
        fail(f"error: {'the upgrade' if old else '__init__'} fails with `{outcome.failure}`")
    if outcome.fault is not None:
        fail(f"error: {endpoint.scrub(outcome.fault)}")


def _conclude(
    journal: Journal,
    artifact: Artifact,
    endpoint: Endpoint,
    progress: Progress,
    outcome: Outcome | None,
    old: Recorded | None,
) -> None:
    """Records what is on the chain. Without an outcome, the deployment was cut short."""
    finished = outcome is not None and outcome.failure is None and outcome.fault is None
    if progress.address or old:
        # The code that has been paid for stays, and another run may bring other arguments.
        journal.contents.rejected = outcome is not None and not finished and not journal.hashes("open")
    if progress.address:
        state = "" if finished else f", but is NOT {'migrated' if old else 'initialised'}"
        say(f"{artifact.interface.name} is {'upgraded' if old else 'deployed'} at {progress.address}{state}")
        say(f"wrote {write_record(journal, artifact, endpoint, progress, finished, old)}")
    else:
        for name, value in progress.details.items():
            if not old or old.details.get(name) != value:
                warn(f"note: the {name} is {value}")
    for sent in journal.hashes("failed"):
        warn(f"note: the transaction {sent} failed")
    if finished or (progress.address and journal.landed_badly) or not journal.hashes("open", "landed"):
        journal.discard()
    elif journal.contents.rejected:
        journal.save()
        verb = "upgrade to" if old else "initialise"
        warn(f"note: to {verb} this code, run the command again; its arguments may change")
    else:
        warn(f"note: {journal.path} lists what was sent; run the same command again to finish")


def _check_deployable(artifact: Artifact) -> None:
    allocator = artifact.metadata["allocator"]
    if not allocator["deployable"]:
        fail(f"error: this build is not deployable: its allocator, `{allocator['id']}`, runs only offline")
    for key, value in artifact.metadata["options"].items():
        if key.endswith(".counters") and value is True:
            fail(f"error: this build is not deployable: `{key}` is only for tests")


def _read_arguments(
    artifact: Artifact, assignments: list[str], kind: type[Deployer], old: Recorded | None
) -> tuple[Value, ...]:
    params = parameters_of(artifact, old)
    types = {param.name: param.type for param in params}
    written: dict[str, Json] = {}
    for assignment in assignments:
        name, equals, text = assignment.partition("=")
        if not equals or name in written:
            raise UsageError("each --arg is NAME=VALUE, with a name that no other has")
        written[name] = _parse(name, types.get(name), text)
    try:
        args = from_named(params, written)
    except BadValue as error:
        raise UsageError(
            f"the arguments of {'@migrate' if old else '__init__'}, each given as --arg NAME=VALUE: {error}"
        ) from None
    # In a scenario any name is an actor, whose key everyone can work out.
    tokens = set() if old else {asset.bound_by for asset in artifact.interface.assets}
    for param, arg in zip(params, args, strict=True):
        if param.name in tokens and not kind.is_token(str(arg)):
            raise UsageError(f"`{arg!s}` is not a token, which on this chain is {kind.token_form()}")
    others = [(param, arg) for param, arg in zip(params, args, strict=True) if param.name not in tokens]
    for address in addresses_in([param for param, _ in others], [arg for _, arg in others]):
        if address and not kind.is_address(address):
            raise UsageError(f"`{address}` is not an address, which on this chain is {kind.address_form}")
    return args


def _parse(name: str, type_: t.Type | None, text: str) -> Json:
    optional = isinstance(type_, t.OptionalType)
    held = type_.inner if isinstance(type_, t.OptionalType) else type_
    if not isinstance(held, t.BoolType | t.StructType | t.ArrayType | t.BoundedListType):
        if optional and text in ("null", "None", "{}"):  # `null` is an account's name on NEAR
            raise UsageError(f"--arg {name}: for None, leave the argument out")
        return text
    try:
        with default_recursion():
            return json.loads(text)
    except (ValueError, RecursionError) as error:
        raise UsageError(f"--arg {name}: a {type_} is written in JSON: {error}") from None


def _confirm(what: str) -> None:
    if not sys.stdin.isatty():
        raise UsageError(f"this would deploy {what}, and that is not loopback; pass --yes to go ahead")
    if not typer.confirm(f"Deploy {what}?", default=False, err=True):
        fail("nothing was deployed")
