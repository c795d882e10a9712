"""Builds and deploys small contracts for the Wasm backend's tests."""

import functools
import textwrap

import pytest

from proofforge.compiler import pipeline
from proofforge.compiler.diagnostics import Refusal
from proofforge.compiler.frontend.python import load_source
from proofforge.compiler.targets.registry import find_target
from proofforge.harnesses.protocol import Call, Deploy
from tests.wasm_hosts import opened

BOTH = pytest.mark.parametrize("target", ["near", "cosmwasm"])
_IMPORTS = """\
from collections.abc import Callable
from enum import Enum
from typing import Literal
from proofforge import (
    Address, Array, Bytes, Contract, Event, Hash, Interface, Map, Nat, String, Struct, attached_value,
    block_height, block_time, bounded, caller, emit, entry, keccak256, mul_div, mul_div_up, near, release,
    self_address, send, sha256, u8, u16, u32, u64, u128, u256, view,
)
"""
HEADER_LINES = _IMPORTS.count("\n")


@functools.cache
def load(source):
    return pipeline.check_module(load_source(_IMPORTS + textwrap.dedent(source)))


def build(source, target, options=None, optimize=True):
    return pipeline.build(load(source), target, options, optimize)


def refusals(source, target, options=None):
    with pytest.raises(Refusal) as caught:
        build(source, target, options)
    return caught.value.diagnostics


def deploy(artifact, *args):
    chain = opened(find_target(artifact.target).id, "wasmtime").start()
    outcome = chain.deploy(Deploy(artifact, args))
    assert (outcome.failure, outcome.fault) == (None, None)
    return chain


def run(chain, method, *args, **details):
    """What the call returns, or the name that it fails with."""
    outcome = chain.call(Call(method, args, **details))
    assert outcome.fault is None
    return outcome.returns if outcome.failure is None else outcome.failure
