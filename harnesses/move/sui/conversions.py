"""From a step to the transaction that takes it, and from what the VM made of that to an outcome."""

from proofforge.harnesses.move.abi import MoveAbi
from proofforge.harnesses.move.packages import PackageRefused, refuse_value
from proofforge.harnesses.move.sui import observations
from proofforge.harnesses.move.sui.toolchain import Stop
from proofforge.harnesses.move.transactions import Transaction
from proofforge.harnesses.protocol import Deploy, Outcome, Step
from proofforge.harnesses.wire.errors import Undecodable


def transaction_of(abi: MoveAbi, step: Step) -> Transaction:
    if isinstance(step, Deploy):
        method = abi.interface.init
    else:
        refuse_value(step)
        method = abi.method(step.method)
    return Transaction(
        method, abi.arguments(method, step.args) if method else (), step.caller, step.clock.time
    )


def failure_of(abi: MoveAbi, stop: Stop) -> str | None:
    return abi.failure(stop.module, stop.code) if stop.module else None


def outcome_of(abi: MoveAbi, transaction: Transaction, result: bytes | Stop) -> Outcome:
    if isinstance(result, Stop):
        failure = failure_of(abi, result)
        return Outcome(failure=failure, fault=result.cause if failure is None else None)
    try:
        return observations.interpret(abi, transaction.method, result)
    except Undecodable as error:
        return Outcome(fault=str(error))


def unpublished(refusal: PackageRefused) -> Outcome:
    return Outcome(fault=f"the package cannot be published: {refusal}")
