"""Builds and starts small contracts for the Solana tests."""

from functools import cache
from textwrap import dedent

import pytest

from proofforge.compiler import pipeline
from proofforge.compiler.diagnostics import Refusal
from proofforge.compiler.frontend.python import load_source
from proofforge.harnesses.protocol import Deploy
from proofforge.harnesses.solana.litesvm import LiteSvmExecutor

PRELUDE = """
from enum import Enum
from typing import Literal
from proofforge import (
    Address, Array, Bytes, Contract, Event, Hash, Interface, Map, String, Struct, bounded, caller, emit,
    entry, keccak256, mul_div, mul_div_up, solana, u8, u16, u32, u64, u128, u256, view,
)
"""


@cache
def module_of(source):
    return pipeline.check_module(load_source(PRELUDE + dedent(source), "contract.py"))


def build(source, optimize=True, **options):
    options = {f"solana.{key.replace('__', '.')}": value for key, value in options.items()}
    return pipeline.build(module_of(source), "solana", options, optimize)


def started(source, *args, **settings):
    chain = LiteSvmExecutor().start()
    outcome = chain.deploy(Deploy(build(source, **settings).artifact, args))
    assert (outcome.failure, outcome.fault) == (None, None)
    return chain


def refusals(source, **settings):
    with pytest.raises(Refusal) as raised:
        build(source, **settings)
    return raised.value.diagnostics
