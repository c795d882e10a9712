"""Checks what no honest client can reach, through the raw transactions of a harness's own probe.

A target's probe is the module `proofforge.harnesses.<short name>.boundary`. It has `CONTRACT`, a small
contract's source, and `probe(artifact)`, which yields what it tried and whether that was refused properly.
"""

import tempfile
from collections.abc import Iterator
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path

from proofforge.compiler import pipeline
from proofforge.compiler.artifact import Artifact
from proofforge.compiler.targets.model import Target
from proofforge.testkit.gate.verdict import Verdict
from proofforge.testkit.selection import Settings
from proofforge.testkit.worker import WorkerLost, shared_worker


def check_boundary(target: Target, settings: Settings) -> Verdict:
    package = f"proofforge.harnesses.{target.short_name}"
    name = f"{package}.boundary"
    if not (target.short_name.isidentifier() and find_spec(package) and find_spec(name)):
        return Verdict("boundary", "the target's harness has no probe", skipped=True)
    worker = shared_worker()
    tried: list[tuple[str, bool]] = []
    try:
        [source] = worker.stream(_contract, name, time_limit=Settings().time_limit)
        with tempfile.TemporaryDirectory() as folder:
            (path := Path(folder) / "boundary.py").write_text(source, encoding="utf-8")
            module = pipeline.load_contract(path)
        for optimize in (True, False):
            artifact = pipeline.build(module, target, optimize=optimize).artifact
            tried += worker.stream(_probe, name, artifact, time_limit=settings.time_limit)
    except WorkerLost as error:
        return Verdict("boundary", "the probe did not finish", [str(error)])
    problems = list(dict.fromkeys(f"not refused properly: {what}" for what, refused in tried if not refused))
    return Verdict(
        "boundary", f"{len(tried)} raw transactions tried", problems if tried else ["none was tried"]
    )


def _contract(name: str) -> list[str]:
    return [import_module(name).CONTRACT]


def _probe(name: str, artifact: Artifact) -> Iterator[tuple[str, bool]]:
    yield from import_module(name).probe(artifact)
