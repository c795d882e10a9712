"""The Solana target."""

from proofforge.compiler import capabilities as c
from proofforge.compiler.contract.sizes import BORSH, round_up
from proofforge.compiler.targets.model import (
    AllocatorBinding,
    CodeSwap,
    Lowering,
    LoweringKind,
    Option,
    Options,
    Region,
    ReleaseMode,
    RuntimeProfile,
    Strategy,
    Target,
)


def _bind(options: Options) -> AllocatorBinding:
    return AllocatorBinding(
        "alloc.bump",
        Strategy.BUMP,
        Region(0x3_0000_0000, int(options["solana.allocator.heap_size"]), False),
        ReleaseMode.NOOP,
    )


TARGET = Target(
    id="solana-sbpf-asm",
    short_name="solana",
    family="solana",
    artifact_kind="sbpf-elf",
    backend="proofforge.compiler.backends.solana.backend:generate",
    lowerings=(
        Lowering(c.STORAGE_SCALAR, LoweringKind.GENERATED, ("account data",)),
        Lowering(
            c.STORAGE_MAP,
            LoweringKind.SYSCALL,
            ("sol_sha256", "sol_curve_validate_point", "sol_invoke_signed_c"),
        ),
        Lowering(c.CALLER, LoweringKind.GENERATED, ("signer account",)),
        Lowering(c.EVENTS, LoweringKind.SYSCALL, ("sol_log_data",)),
        Lowering(c.HASH, LoweringKind.SYSCALL, ("sol_keccak256", "sol_sha256")),
        Lowering(c.BLOCK, LoweringKind.SYSCALL, ("sol_get_clock_sysvar",)),
        Lowering(c.ALLOCATOR, LoweringKind.GENERATED, ("heap region",)),
        Lowering(c.HEIGHT, LoweringKind.SYSCALL, ("sol_get_clock_sysvar",)),
        Lowering(c.INVOKE, LoweringKind.SYSCALL, ("sol_invoke_signed_c",)),
        Lowering(c.ACCOUNTS, LoweringKind.GENERATED, ("account list",)),
        Lowering(c.PDA, LoweringKind.SYSCALL, ("sol_try_find_program_address",)),
        Lowering(c.CPI, LoweringKind.SYSCALL, ("sol_invoke_signed_c",)),
        Lowering(c.SECP256K1, LoweringKind.SYSCALL, ("sol_secp256k1_recover", "sol_keccak256")),
        Lowering(c.IDENTITY, LoweringKind.GENERATED, ("public key",)),
        Lowering(c.HOLD, LoweringKind.SYSCALL, ("sol_invoke_signed_c",)),
        Lowering(c.ISSUE, LoweringKind.SYSCALL, ("sol_invoke_signed_c",)),
    ),
    profile=RuntimeProfile("restricted", "solana", frozenset(), 4_096, 10 << 20),
    bind_allocator=_bind,
    heap_block_size=lambda type_: round_up(BORSH.size(type_), 8),
    options=(
        Option(
            "solana.allocator.heap_size", 32 << 10, "Bytes of heap", range(32 << 10, (256 << 10) + 1, 1024)
        ),
        Option(
            "solana.program_id", "", "The address that the IDL names, in base58. The code works under any"
        ),
        Option("solana.sbpf", "v3", "The sBPF version", ("v0", "v3")),
    ),
    hints={
        c.VALUE: "Solana attaches no value to a call; pass accounts explicitly (`account.explicit`)",
    },
    extra_passes=frozenset({"unroll"}),
    native_routines=frozenset({"isqrt", "bit_length"}),
    cost_unit="CU",
    cost_model="proofforge.compiler.backends.solana.cost.bounds:bounds",
    max_transaction_cost=1_400_000,
    code_swap=CodeSwap.SEPARATE,
)
