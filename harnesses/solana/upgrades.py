"""Replaces a program's code through the upgradeable loader, with no signature but its authority's."""

from typing import Final

from solders import system_program
from solders.keypair import Keypair
from solders.pubkey import Pubkey

from proofforge.compiler.contract.solana_keys import public_key
from proofforge.harnesses.solana import loader
from proofforge.harnesses.solana.cluster import Cluster, Receipt

_BUFFER_SEED: Final = "upgrade"


def replace_code(cluster: Cluster, program: Pubkey, elf: bytes, signer: Keypair) -> Receipt:
    """The loader's answer to the swap. No buffer is left behind."""
    authority, size = public_key(signer), loader.BUFFER_HEADER_BYTES + len(elf)
    buffer = Pubkey.create_with_seed(authority, _BUFFER_SEED, loader.UPGRADEABLE_LOADER)
    creation = system_program.CreateAccountWithSeedParams(
        from_pubkey=authority,
        to_pubkey=buffer,
        base=authority,
        seed=_BUFFER_SEED,
        lamports=cluster.rent(size),
        space=size,
        owner=loader.UPGRADEABLE_LOADER,
    )
    opening = [system_program.create_account_with_seed(creation), loader.initialize_buffer(buffer, authority)]
    for instructions in (opening, *([each] for each in loader.writes(buffer, authority, elf))):
        cluster.set_up(instructions, signer, "the upgrade's buffer")
    extension = loader.extension(program, cluster.account(loader.data_address(program)), len(elf), authority)
    for instruction in filter(None, (extension, loader.upgrade(program, buffer, authority))):
        if (receipt := cluster.change_program(program, instruction, signer)).error is not None:
            cluster.set_up([loader.close_buffer(buffer, authority, authority)], signer, "the buffer's refund")
            break
    return receipt
