"""`proofforge deploy`: build a contract, put it on a node, initialise it and keep a record."""

import json
import sys
from pathlib import Path
from typing import Annotated

import typer

from proofforge.cli import options
from proofforge.cli.output import fail, say, warn, working
from proofforge.cli.refusals import reporting_refusals
from proofforge.compiler import pipeline
from proofforge.compiler import types as t
from proofforge.compiler.artifact import Artifact
from proofforge.compiler.diagnostics import UsageError
from proofforge.compiler.recursion import default_recursion
from proofforge.compiler.values import BadValue, Json, Value, from_named
from proofforge.harnesses.nodes.addresses import addresses_in
from proofforge.harnesses.nodes.deployment import Deployer, find_deployer
from proofforge.harnesses.nodes.endpoint import Endpoint
from proofforge.harnesses.nodes.errors import NodeError, describe
from proofforge.harnesses.nodes.network import reach_directly
from proofforge.harnesses.nodes.record import prepare_folder, write_record
from proofforge.harnesses.protocol import Inapplicable
from proofforge.testkit.selection import parse_options, select_targets


def command(
    file: options.ContractFile,
    target: Annotated[
        str, typer.Option("-t", "--target", metavar="TARGET", help="evm, solana, near or aptos.")
    ],
    rpc: Annotated[str, typer.Option("--rpc", metavar="URL", help="The node.")],
    arguments: Annotated[
        list[str] | None,
        typer.Option("--arg", metavar="NAME=VALUE", help="An argument of __init__. Repeats."),
    ] = None,
    account: Annotated[
        str | None, typer.Option(metavar="ID", help="On NEAR, where to deploy. Default: CONTRACT.SIGNER.")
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
    """Deploy and initialise a contract. The key comes from the chain's usual key file or the environment."""
    [chosen] = select_targets([target])
    kind, endpoint = find_deployer(chosen.id), Endpoint.parse(rpc)
    if account and not kind.takes_account:
        raise UsageError(f"--account is for NEAR; on `{chosen.id}` the chain chooses the address")
    with reporting_refusals(file):
        module = pipeline.load_contract(file, [chosen])
        artifact = pipeline.build(module, chosen, parse_options(assignments, assembler), bool(level)).artifact
    _check_deployable(artifact)
    args = _read_arguments(artifact, arguments or [], kind)
    deployer = kind(endpoint.url, account)
    if endpoint.is_loopback:
        reach_directly(endpoint.host)
    elif not yes:
        _confirm(f"{module.name} to {endpoint.origin}, paid for by {deployer.progress.deployer}")
    folder = prepare_folder(output, artifact)

    problem: str | None = "the deployment was interrupted"
    try:
        problem = _attempt(deployer, artifact, args, endpoint)
    finally:
        progress = deployer.progress
        if progress.address:
            state = "" if problem is None else ", but is NOT initialised"
            say(f"{module.name} is deployed at {progress.address}{state}")
            say(f"wrote {write_record(folder, artifact, args, endpoint, progress, problem is None)}")
        else:
            for sent in progress.transactions:
                warn(f"note: the transaction {sent} was sent")
            for name, value in progress.details.items():
                warn(f"note: the {name} is {value}")
    if problem:
        fail(f"error: {problem}")


def _attempt(
    deployer: Deployer, artifact: Artifact, args: tuple[Value, ...], endpoint: Endpoint
) -> str | None:
    """Gives what went wrong, if anything did."""
    troubles: tuple[type[Exception], ...] = (NodeError, Inapplicable, *deployer.client_errors)
    try:
        with working(f"deploying to {endpoint.origin}"):
            outcome = deployer.deploy(artifact, args)
    except troubles as error:
        return f"cannot deploy to {endpoint.origin}: {endpoint.scrub(describe(error))}"
    return outcome.fault if outcome.failure is None else f"__init__ fails with `{outcome.failure}`"


def _check_deployable(artifact: Artifact) -> None:
    allocator = artifact.metadata["allocator"]
    if not allocator["deployable"]:
        fail(f"error: this build is not deployable: its allocator, `{allocator['id']}`, runs only offline")
    for key, value in artifact.metadata["options"].items():
        if key.endswith(".counters") and value is True:
            fail(f"error: this build is not deployable: `{key}` is only for tests")


def _read_arguments(artifact: Artifact, assignments: list[str], kind: type[Deployer]) -> tuple[Value, ...]:
    params = artifact.interface.init_params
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
        raise UsageError(f"the arguments of __init__, each given as --arg NAME=VALUE: {error}") from None
    # In a scenario any name is an actor, whose key everyone can work out.
    for address in addresses_in(params, args):
        if address and not kind.is_address(address):
            raise UsageError(f"`{address}` is not an address, which on this chain is {kind.address_form}")
    return args


def _parse(name: str, type_: t.Type | None, text: str) -> Json:
    if not isinstance(type_, t.BoolType | t.StructType | t.ArrayType):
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
