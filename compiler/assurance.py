"""`assurance.json`: what is known about a contract's claims. It is the same for every target."""

from dataclasses import replace
from typing import Final

from proofforge.compiler.artifact import Artifact, json_file
from proofforge.compiler.ir.module import Module
from proofforge.compiler.values import Json

ASSURANCE_FILE: Final = "assurance.json"


def unchecked_assurance(module: Module, ir_hash: str) -> Json:
    """The document of a build that did not verify."""
    return {"schemaVersion": 1, "irHash": ir_hash, "status": "unchecked", "claims": []}


def with_assurance(artifact: Artifact, document: Json) -> Artifact:
    return replace(artifact, files={**artifact.files, ASSURANCE_FILE: json_file(document)})
