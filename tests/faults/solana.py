"""Mistakes that the Solana backend could make. The gate must catch each."""

from tests.faults.seeding import Fault


def _fault(name, file, old, new, likely):
    return Fault(name, f"solana/{file}", old, new, likely)


FAULTS = [
    _fault(
        "dropped overflow check",
        "lowering/words.py",
        "elif checked and op in (Op.ADD, Op.MUL):",
        "elif checked and op is Op.MUL:",
        "counter",
    ),
    _fault(
        "swapped operands",
        "lowering/words.py",
        "Op.MIN, Op.MAX, Op.WRAPPING_ADD,",
        "Op.MIN, Op.MAX, Op.WRAPPING_SUB, Op.WRAPPING_ADD,",
        "constants_u64",
    ),
    _fault(
        "shift count taken modulo 64",
        "lowering/words.py",
        "elif expression.op is Op.SHR:",
        "elif False:",
        "operators_u64",
    ),
    _fault(
        "lost carry between limbs",
        "lowering/wide.py",
        "code.move(carry, 1)",
        "code.move(carry, 0)",
        "operators_u128",
    ),
    _fault(
        "long division never corrects its guess",
        "runtime/wide.s",
        "jeq r6, 0, .settled",
        "ja .settled",
        "operators_u256",
    ),
    _fault(
        "state fields overlap",
        "plan.py",
        "offset += layout.size_of(value)",
        "offset += min(8, layout.size_of(value))",
        "vault",
    ),
    _fault(
        "index check off by one",
        "lowering/scope.py",
        'self.code.branch("jge", index, type_.length',
        'self.code.branch("jgt", index, type_.length',
        "aggregates",
    ),
    _fault(
        "heap blocks overlap",
        "lowering/scope.py",
        'code.store(used, code.compute("add64", pointer, size))',
        "pass",
        "release_paths",
    ),
    _fault(
        "lost event",
        "lowering/statements.py",
        "blocks.slices(code, [data]), 1, size=size",
        "blocks.slices(code, [data]), 0, size=size",
        "vault",
    ),
    _fault(
        "a loop allows one turn too many",
        "lowering/statements.py",
        '"jgt", count, loop.limit,',
        '"jgt", count, loop.limit + 1,',
        "control_flow",
    ),
    _fault(
        "block time read from the epoch's start",
        "lowering/expressions.py",
        "(capabilities.BLOCK, 32)",
        "(capabilities.BLOCK, 8)",
        "clock",
    ),
    _fault(
        "little-endian hash input", "lowering/text.py", "item.type.bits > 8", "item.type.bits > 16", "hashes"
    ),
    _fault(
        "a handle outlives its key",
        "lowering/statements.py",
        "entries.after_assigning((loop.index,))",
        "pass",
        "map_entries",
    ),
    _fault(
        "a write does not revive a deleted entry",
        "lowering/maps.py",
        "code.store(account.at(DELETED), 0, 1)",
        "pass",
        "map_entries",
    ),
    _fault(
        "a register is not saved around a call",
        "codegen/allocation.py",
        "CLOBBERED else []",
        "CLOBBERED[:2] else []",
        "crowded_frames",
    ),
    _fault(
        "a lifetime ends inside its loop",
        "codegen/allocation.py",
        "if head > start), end)",
        "if head > end), end)",
        "control_flow",
    ),
    _fault(
        "a helper's failure is ignored",
        "lowering/helpers.py",
        "result=result, may_fail=True",
        "result=result, may_fail=False",
        "roles",
    ),
    _fault(
        "missing signer check",
        "lowering/functions.py",
        "code.load(caller, 2), _SIGNER",
        "code.load(caller, 1), layout.NOT_REPEATED",
        "boundary",
    ),
    _fault(
        "missing owner check on the state",
        "dispatcher.py",
        "for at in range(0, 32, 8):",
        "for at in range(0):",
        "boundary",
    ),
    _fault(
        "one kind of account taken for another",
        "dispatcher.py",
        'imm=int.from_bytes(layout.STATE_TAG, "little")),',
        'imm=0), Instruction("mov64", _EXPECTED, _WORK),',
        "boundary",
    ),
    _fault(
        "missing owner check on a declared entry",
        "lowering/maps.py",
        "for account in accounts:",
        "for account in accounts[1:]:",
        "boundary",
    ),
    _fault(
        "missing owner check on a searched entry",
        "runtime/entries.s",
        "call keys_differ\n    jne r0, 0, .account",
        "mov64 r0, 0",
        "boundary",
    ),
    _fault(
        "anyone may initialise",
        "runtime/state.s",
        "call keys_differ\n    jne r0, 0, .not_deployer",
        "call keys_differ",
        "boundary",
    ),
    _fault(
        "an address that was funded in advance blocks its entry",
        "runtime/accounts.s",
        "jne r0, 0, .send",
        "mov64 r0, 0",
        "boundary",
    ),
    _fault(
        "a bool of 2 is accepted",
        "lowering/borsh.py",
        "code.load(value, 1), 1, malformed",
        "code.load(value, 1), 2, malformed",
        "boundary",
    ),
    _fault(
        "a contract may call itself",
        "runtime/peers.s",
        "jeq r7, r8, .reentered",
        "mov64 r0, 0",
        "peer_failures",
    ),
    _fault(
        "a fifth contract may run",
        "runtime/peers.s",
        "jge r0, MAX_RUNNING_CONTRACTS",
        "jgt r0, MAX_RUNNING_CONTRACTS",
        "peer_failures",
    ),
    _fault(
        "account data is read past its end",
        "lowering/explicit.py",
        'code.update("sub64", length, offset)',
        "length",
        "solana_spl_token",
    ),
]
