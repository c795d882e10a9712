"""Calls to other contracts, and the checks of their answers."""

from proofforge.compiler import types as t
from proofforge.compiler.backends.solana import peer_calls
from proofforge.compiler.backends.solana.codegen.code import Memory
from proofforge.compiler.backends.solana.layout import TAG_BYTES, size_of
from proofforge.compiler.backends.solana.lowering import blocks, borsh
from proofforge.compiler.backends.solana.lowering.scope import Scope
from proofforge.compiler.failures import PEER_FAILED
from proofforge.compiler.ir import nodes as n

_WIDEST_NUMBER = size_of(t.U256)


def invoke(scope: Scope, call: n.Invoke) -> None:
    code = scope.code
    selector = peer_calls.selector(call.method, (argument.type for argument in call.args))
    expected = peer_calls.answer_shape(call.targets[0].type) if call.targets else 0
    prefix = (selector | peer_calls.MUST_BE_VIEW * call.view | expected << 32).to_bytes(TAG_BYTES, "little")
    data, size = borsh.encode(scope, prefix, call.args)
    program = code.register()
    arguments = (scope.memory(call.address), data, size, int(not call.view))
    code.call("invoke_peer", *arguments, result=program, may_fail=True, size=code.slot_sizes[data.base])
    for target in call.targets:
        _receive(scope, target, Memory(program.number))


def _receive(scope: Scope, target: n.Var, program: Memory) -> None:
    code, wanted = scope.code, size_of(target.type)
    is_number = peer_calls.is_number(target.type)
    room = _WIDEST_NUMBER if is_number else wanted
    answer, size = code.slot(room), code.register()
    if is_number:
        blocks.clear(code, answer, room)
    code.call("read_answer", answer, room, program, result=size, may_fail=True, size=room)
    if is_number:
        blocks.jump_if_different(code, answer.at(wanted), bytes(room), room - wanted, scope.fail(PEER_FAILED))
    borsh.decode(scope, (target,), answer, wanted if is_number else size, 0, PEER_FAILED)
