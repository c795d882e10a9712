"""A project folder that holds a model, its Solidity ports as solc wrote them, and our own builds of it."""

import json
import posixpath
import re
import shutil
from pathlib import Path

import pytest

from proofforge.cli import dispatch
from proofforge.harnesses import tools
from proofforge.harnesses.evm.solc import compile_standard_json
from tests.kit.conftest import cli, play  # noqa: F401 (fixtures)

CONTRACTS = Path(__file__).parent / "contracts"
LIBRARY = "@openzeppelin/contracts/"


@pytest.fixture(scope="session")
def tool():
    def folder(name):
        try:
            return tools.require(tools.tool_named(name))
        except tools.ToolMissing as missing:
            pytest.skip(str(missing))

    return folder


@pytest.fixture(scope="session")
def solc_output(tool):
    tool("solc")
    sources, wanted = {}, ["OzToken.sol", "Shares.sol"]
    selection = {name: {"*": ["abi", "evm.bytecode.object"]} for name in wanted}
    while wanted:
        if (name := wanted.pop()) not in sources:
            library = name.startswith(LIBRARY)
            text = (
                tool("openzeppelin") / name.removeprefix(LIBRARY) if library else CONTRACTS / name
            ).read_text()
            sources[name] = {"content": text}
            for path in re.findall(r'^import .*"(.+)";', text, re.MULTILINE):
                wanted.append(posixpath.normpath(f"{name}/../{path}") if path[0] == "." else path)
    request = {"language": "Solidity", "sources": sources, "settings": {"outputSelection": selection}}
    output = compile_standard_json(request)
    assert "contracts" in output, output
    return output


@pytest.fixture(scope="session")
def builds(tmp_path_factory):
    folder = tmp_path_factory.mktemp("builds")
    targets = ["-tevm", "-tsolana", "-tnear", "-tcosmwasm"]
    assert dispatch(["build", str(CONTRACTS / "shares.py"), *targets, "-o", str(folder)]) == 0
    return folder


@pytest.fixture
def project(tmp_path, monkeypatch, builds):
    folder = tmp_path / "my ports é"
    shutil.copytree(builds, folder / "out")
    shutil.copy(CONTRACTS / "shares.py", folder)
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def solidity(project, solc_output):
    """Writes `solc.json`, and gives the contracts of Shares.sol."""
    (project / "solc.json").write_text(json.dumps(solc_output))
    return solc_output["contracts"]["Shares.sol"]
