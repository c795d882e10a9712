"""Output folders and the manifest."""

import hashlib
import json
from pathlib import Path

import pytest

from proofforge.compiler.build import pipeline
from proofforge.compiler.build.artifact import MANIFEST, read_artifact, write_artifact
from proofforge.compiler.contract.diagnostics import UsageError
from proofforge.compiler.targets.registry import BUILT_IN
from tests.core.sources import module_of

TOKEN = Path(__file__).parents[2] / "scenarios" / "token" / "token.py"
each_target = pytest.mark.parametrize("target", BUILT_IN, ids=lambda target: target.short_name)


@each_target
def test_the_manifest_describes_its_files_and_reads_back(target, tmp_path):
    artifact = pipeline.build(pipeline.load_contract(TOKEN), target).artifact
    write_artifact(artifact, tmp_path / "out")
    manifest = json.loads((tmp_path / "out" / MANIFEST).read_text())
    promised = {"schemaVersion", "target", "artifactKind", "sourceModule", "capabilities", "runtimeProfile"}
    assert manifest.keys() >= promised | {"allocator", "abi", "storageLayout", "sourceMap", "artifacts"}
    assert manifest["sourceMap"] and "storage.map" in manifest["capabilities"]
    for entry in manifest["artifacts"]:
        content = (tmp_path / "out" / entry["path"]).read_bytes()
        assert (entry["sha256"], entry["bytes"]) == (hashlib.sha256(content).hexdigest(), len(content))
        assert str(TOKEN.parent).encode() not in content
    again = read_artifact(tmp_path / "out")
    assert (again.interface, again.files, again.manifest()) == (artifact.interface, artifact.files, manifest)


@each_target
def test_both_levels_share_one_storage_layout(target):
    module = pipeline.load_contract(TOKEN)
    plain, optimised = (pipeline.build(module, target, optimize=level).artifact for level in (False, True))
    assert plain.metadata["storageLayout"] == optimised.metadata["storageLayout"]
    assert plain.interface == optimised.interface


def test_a_tampered_file_is_refused(tmp_path):
    artifact = pipeline.build(module_of("x: u8"), "evm").artifact
    write_artifact(artifact, tmp_path / "out")
    (tmp_path / "out" / artifact.primary).write_bytes(b"00")
    with pytest.raises(UsageError, match="does not match its checksum"):
        read_artifact(tmp_path / "out")
