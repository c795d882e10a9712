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


@pytest.fixture(params=["wasmtime ours", "near-vm-runner ours", "wasmtime near-contract-standards"])
def any_token(request):
    """An executor, and a NEP-141 token's code. nearcore's VM is built too slow for the library's."""
    name, kind = request.param.split()
    try:
        return opened("wasm-near", name), token_code(kind)
    except tools.ToolMissing as missing:
        pytest.skip(str(missing))
