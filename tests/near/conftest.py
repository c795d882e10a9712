import pytest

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
