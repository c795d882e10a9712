"""Reads the ports' tables of a scenario, each over the profile of its standard."""

import copy
import os
from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from pydantic import BaseModel

from proofforge.compiler.contract.suggestions import nearest
from proofforge.compiler.targets.registry import find_target
from proofforge.testkit.messages.errors import ScenarioError
from proofforge.testkit.ports.chains import CHAINS
from proofforge.testkit.ports.standards import STANDARDS, profile
from proofforge.testkit.ports.tables import PortTable, WrittenPath
from proofforge.testkit.scenario.bind import contract_tables
from proofforge.testkit.scenario.checker import Checker
from proofforge.testkit.scenario.layers import Layer, laid_over
from proofforge.testkit.scenario.load import (
    BAD_SHAPE,
    CONTRADICTION,
    UNKNOWN_NAME,
    Place,
    Scenario,
    validated,
)
from proofforge.testkit.scenario.positions import KeyPath

_JOINED_LISTS = ("setup", "waive")
_NOT_FOR_TOKENS = PortTable.model_fields.keys() - {"artifact", "standard", "deploy"}


@dataclass(frozen=True)
class WrittenPort:
    contract: str
    target: str
    """Its id."""
    table: PortTable
    """With its standard's keys. Its paths are relative to the scenario's folder."""
    own: Mapping[str, Any]
    """Only what the user wrote."""
    checker: Checker
    """For keys within the table."""

    def moved(self, path: Callable[[str], str]) -> dict[str, Any]:
        """What the user wrote, for another file. `path` is given each path as `table` has it."""
        return _with_paths(self.own, {key: path(each) for key, each in _paths(self.table)})


def read_ports(scenario: Scenario) -> list[WrittenPort]:
    """Peers' first. Raises `ScenarioError`."""
    checker, ports = Checker(scenario.origin), []
    written = scenario.table.model_dump(include={"port", "peer"})
    for place, contract, table in contract_tables(scenario.table):
        for target, name in checker.by_target((*place, "port"), {name: name for name in table.port}).items():
            key = (*place, "port", name)
            whole = Layer(written, scenario.origin).at(*key)
            several = isinstance(whole.data, list)
            labels: list[str | None] = []
            for layer in [whole.at(at) for at in range(len(whole.data))] if several else [whole]:
                with checker.reading(key, "the port"):
                    ports.append(port := _read(checker, layer, contract, target, scenario.path.parent))
                    if port.table.label in labels or (several and whole.data[1:] and not port.table.label):
                        message = f"each of the ports on `{name}` needs a `label` of its own"
                        port.checker.complain(CONTRADICTION, ("label",), message)
                    labels.append(port.table.label)
            if several and not whole.data:
                checker.complain(BAD_SHAPE, key, f"`{name}` lists no port")
    checker.finish()
    return ports


def read_token_ports(scenario: Scenario) -> list[WrittenPort]:
    """The prebuilt contracts that stand for assets. Raises `ScenarioError`."""
    checker, ports = Checker(scenario.origin), []
    written = Layer(scenario.table.model_dump(include={"asset"}), scenario.origin)
    for at, asset in enumerate(scenario.table.asset):
        place = ("asset", at, "port")
        for target, name in checker.by_target(place, {name: name for name in asset.port}).items():
            layer, standard = written.at(*place, name), find_target(target).assets.standard
            if standard is None:
                message = f"a token of `{name}` is no contract, so no artifact can stand for it"
                checker.complain(CONTRADICTION, (*place, name), message)
            elif not isinstance(layer.data, dict):
                checker.complain(BAD_SHAPE, (*place, name), "an asset has one table for each target")
            elif unheeded := sorted(layer.data.keys() & _NOT_FOR_TOKENS):
                message = f"`{unheeded[0]}` is not for an asset, which is used only as its standard says"
                checker.complain(BAD_SHAPE, (*place, name, unheeded[0]), message)
            else:
                with checker.reading((*place, name), "the port"):
                    layer = replace(layer, data={"standard": standard, **layer.data})
                    ports.append(_read(checker, layer, asset.name, target, scenario.path.parent))
    checker.finish()
    return ports


def _read(checker: Checker, own: Layer[Place], contract: str, target: str, folder: Path) -> WrittenPort:
    whole = _over_standard(own, target)
    model = CHAINS[target].table
    _refuse_keys_of_other_chains(own, model)
    paths: dict[KeyPath, str] = {
        key: os.path.join(os.path.relpath(home, folder), written)
        for key, written in _paths(validated(model, whole))
        if (home := whole.origin(key).document.path.parent) != folder
    }
    table = validated(model, replace(whole, data=_with_paths(whole.data, paths)))
    return WrittenPort(contract, target, table, own.data, checker.of(whole.origin))


def _over_standard(own: Layer[Place], target: str) -> Layer[Place]:
    standard = own.data.get("standard") if isinstance(own.data, dict) else None
    if not isinstance(standard, str):
        return own
    place = own.origin(("standard",))
    if standard not in STANDARDS:
        message = f"there is no standard `{standard}`"
        raise ScenarioError([place.complaint(UNKNOWN_NAME, message, nearest(standard, STANDARDS))])
    if STANDARDS[standard] != target:
        message = f"`{standard}` is a standard of `{find_target(STANDARDS[standard]).short_name}`"
        raise ScenarioError([place.complaint(CONTRADICTION, message)])
    # What does not fit in a profile is the user's to override, so the complaint points at `standard`.
    shipped = Layer(_spelt_out(profile(standard)), lambda _: place)
    return laid_over(shipped, replace(own, data=_spelt_out(own.data)), _JOINED_LISTS)


def _spelt_out(table: dict[str, Any]) -> dict[str, Any]:
    """A method that is written as its name alone overrides only the name."""
    if not isinstance(methods := table.get("methods"), dict):
        return table
    return table | {"methods": {k: {"name": v} if isinstance(v, str) else v for k, v in methods.items()}}


def _refuse_keys_of_other_chains(own: Layer[Place], model: type[PortTable]) -> None:
    for name in own.data if isinstance(own.data, dict) else ():
        owners = [f"`{target}`" for target, chain in CHAINS.items() if name in chain.table.model_fields]
        if owners and name not in model.model_fields:
            message = f"`{name}` is only for a contract that we did not build, on {' or '.join(owners)}"
            raise ScenarioError([own.origin((name,)).complaint(BAD_SHAPE, message)])


def _paths(node: object, key: KeyPath = ()) -> Iterator[tuple[KeyPath, str]]:
    if isinstance(node, WrittenPath):
        yield key, str(node)
    elif isinstance(node, BaseModel | Mapping | list):
        for part, item in enumerate(node) if isinstance(node, list) else dict(node).items():
            yield from _paths(item, (*key, part))


def _with_paths(table: Mapping[str, Any], paths: Mapping[KeyPath, str]) -> dict[str, Any]:
    changed = copy.deepcopy(dict(table))
    for key, path in paths.items():
        node: Any = changed
        with suppress(KeyError):  # a path that only the profile has
            for part in key[:-1]:
                node = node[part]
            if isinstance(node[key[-1]], str):
                node[key[-1]] = path
    return changed
