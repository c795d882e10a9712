import pytest

from proofforge.harnesses import tools
from tests.near.market import token_code
from tests.wasm_hosts import opened


@pytest.fixture(params=["wasmtime", "near-vm-runner"])
def executor(request):
    return opened("wasm-near", request.param)


@pytest.fixture
def machine(executor):
    return executor.machine


@pytest.fixture
def ours():
    return opened("wasm-near", "wasmtime")


@pytest.fixture
def nearcore():
    return opened("wasm-near", "near-vm-runner")


@pytest.fixture(params=["ours", "near-contract-standards"])
def any_token(request):
    """The code of a NEP-141 token."""
    try:
        return token_code(request.param)
    except tools.ToolMissing as missing:
        pytest.skip(str(missing))
