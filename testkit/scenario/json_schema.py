"""The JSON Schema that lets editors complete and check scenario files."""

from typing import Any

from pydantic.json_schema import models_json_schema

from proofforge.compiler.targets.registry import find_target
from proofforge.testkit.ports.chains import CHAINS
from proofforge.testkit.scenario.schema import AssetTable, PeerTable, ScenarioTable, Table


def json_schema() -> dict[str, Any]:
    models: list[type[Table]] = [ScenarioTable, *(chain.table for chain in CHAINS.values())]
    references, document = models_json_schema([(model, "validation") for model in models])
    tables = document["$defs"]
    ports: dict[str, Any] = {}
    for target, chain in CHAINS.items():
        one = references[chain.table, "validation"]
        names = (find_target(target).short_name, target)
        ports |= {name: {"anyOf": [one, {"type": "array", "items": one}]} for name in names}
    tables["Ports"] = {"type": "object", "description": "Prebuilt artifacts, by target.", "properties": ports}
    for owner in (ScenarioTable, PeerTable, AssetTable):
        tables[owner.__name__]["properties"]["port"] = {"$ref": "#/$defs/Ports"}
    scenario = tables.pop(ScenarioTable.__name__)
    return {"$schema": "http://json-schema.org/draft-07/schema#", **_without_null({**document, **scenario})}


def _without_null(node: Any) -> Any:
    """TOML has no null: an optional key is simply left out."""
    if isinstance(node, list):
        return [_without_null(item) for item in node]
    if not isinstance(node, dict):
        return node
    kept = {key: _without_null(value) for key, value in node.items() if value is not None}
    if {"type": "null"} in kept.get("anyOf", ()):
        others = [each for each in kept.pop("anyOf") if each != {"type": "null"}]
        kept = {**({"anyOf": others} if others[1:] else others[0]), **kept}
    return kept
