"""Which kind of token stands for an asset on each chain, and the contract where that is one."""

from pathlib import Path
from typing import Final

from proofforge.compiler.build import pipeline
from proofforge.compiler.targets.model import Target
from proofforge.harnesses.protocol import CreateAsset

SECOND_KINDS: Final = ("token-2022", "cw20")
"""Those that a run must ask for. Otherwise Solana has SPL Token, and CosmWasm a bank denomination."""

_builds: dict[str, pipeline.Build] = {}


def token_build(asset: CreateAsset, target: Target) -> pipeline.Build | None:
    """None where the chain itself keeps the token."""
    standard = target.assets.standard
    if standard is None or (standard in SECOND_KINDS and standard not in asset.kinds):
        return None
    if target.id not in _builds:
        _builds[target.id] = pipeline.build(
            pipeline.load_contract(Path(__file__).with_name("plain_token.py")), target
        )
    return _builds[target.id]
