"""Describes a build: the interface that a module publishes, and the artifact with its metadata."""

from collections.abc import Iterable
from dataclasses import replace

from proofforge.compiler.backends.protocol import BackendOutput, BuildContext
from proofforge.compiler.build.artifact import Artifact
from proofforge.compiler.claims.assurance import ASSURANCE_FILE
from proofforge.compiler.contract import failures, records
from proofforge.compiler.contract import types as t
from proofforge.compiler.contract.interface import AssetSignature, EventSignature, Interface, Method
from proofforge.compiler.contract.records import json_file
from proofforge.compiler.contract.values import Json
from proofforge.compiler.ir import effects, walk
from proofforge.compiler.ir.module import Function, FunctionKind, Module


def describe_interface(module: Module, earlier_errors: Iterable[str] = ()) -> Interface:
    named = (
        failure
        for function in module.functions
        for statement in walk.statements(function.body)
        for failure in effects.failures(statement)
    )
    return Interface(
        module.name,
        _method(module.init) if module.init else None,
        tuple(map(_method, module.entrypoints)),
        tuple(EventSignature(event.name, event.fields) for event in module.events),
        tuple(name for name in dict.fromkeys((*earlier_errors, *named)) if name not in failures.BUILT_IN),
        tuple(AssetSignature(asset.name, asset.bound_by, asset.issued) for asset in module.assets),
        module.upgradeable,
        _method(module.migration) if module.migration else None,
    )


def make_artifact(
    source: Module, ir_hash: str, published: Interface, context: BuildContext, output: BackendOutput
) -> Artifact:
    target, profile, allocator = context.target, context.target.profile, context.allocator
    used = {use.lowering.capability for use in context.capabilities}
    rows = [row for row in target.lowerings if row.capability in used]
    region = allocator.region
    declared = {variable.name: variable.type for variable in context.source.state}
    metadata: dict[str, Json] = {
        "artifactKind": target.artifact_kind,
        "sourceModule": source.name,
        "irHash": ir_hash,
        "optimization": int(context.optimize),
        "options": dict(context.options),
        "codeBytes": output.code_bytes,
        "capabilities": [row.capability for row in rows],
        "lowerings": {
            row.capability: {"kind": row.how.value, "primitives": list(row.primitives)}
            for row in rows
            if row.needs_metadata
        },
        "runtimeProfile": {
            "mode": profile.mode,
            "hostBridge": profile.host_bridge,
            "features": sorted(profile.features),
            "maxStackBytes": profile.max_stack_bytes,
            "maxArtifactBytes": profile.max_artifact_bytes,
        },
        "allocator": {
            "id": allocator.id,
            "strategy": allocator.strategy.value,
            "region": region and {"base": region.base, "size": region.size, "growable": region.growable},
            "release": allocator.release.value,
            "deployable": allocator.deployable,
        },
        "storageLayout": [
            {
                "name": entry.name,
                "type": records.encode(declared.get(entry.name, entry.type)),
                "location": records.encode(entry.location),
            }
            for entry in output.storage_layout
        ],
        "sourceMap": [
            {"function": mapping.function, "position": mapping.position, "source": str(mapping.span)}
            | ({} if mapping.end is None else {"end": mapping.end})
            for mapping in output.source_map
            if mapping.span.line
        ],
    }
    return Artifact(target.id, published, output.files, output.primary, output.details, metadata)


def with_assurance(artifact: Artifact, document: Json) -> Artifact:
    return replace(artifact, files={**artifact.files, ASSURANCE_FILE: json_file(document)})


def _method(function: Function) -> Method:
    return Method(
        function.public_name or ("__init__" if function.role is FunctionKind.INIT else "migrate"),
        tuple(t.Member(param.name, param.type) for param in function.params),
        function.results[0] if function.results else None,
        function.role is FunctionKind.VIEW,
        function.payable,
        function.paid,
    )
