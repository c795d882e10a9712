"""Joins the results of workers and shards into one document, and reads stored ones."""

from collections.abc import Iterable
from pathlib import Path

from pydantic import ValidationError

from proofforge.testkit.messages.errors import UsageError
from proofforge.testkit.running.results import (
    SCHEMA_VERSION,
    ContractResult,
    FuzzResult,
    MutationResult,
    Record,
    Results,
    Run,
    ScenarioResult,
    Status,
)

JSON_NAME = "report.json"

# When two shards ran the same cell, a failure is never hidden by a pass.
_WEIGHT = [Status.UNAVAILABLE, Status.INAPPLICABLE, Status.REJECTED, Status.PASSED, Status.FAILED]


class _Heading(Record):
    """Enough to tell the document of `mutate` from a report."""

    mutants: list[object] | None = None


def read_results(path: Path) -> Results:
    """The results stored in `path`, a JSON file or the report folder that holds one."""
    file = path / JSON_NAME if path.is_dir() else path
    try:
        text = file.read_text(encoding="utf-8-sig")
        if _Heading.model_validate_json(text).mutants is not None:
            return Results(mutation=[MutationResult.model_validate_json(text)])
        results = Results.model_validate_json(text)
    except OSError as error:
        raise UsageError(f"cannot read {file}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise UsageError(f"cannot read {file}: it is not UTF-8 text") from None
    except ValidationError as error:
        first = error.errors()[0]
        cause = ": ".join(filter(None, [".".join(map(str, first["loc"])), first["msg"]]))
        raise UsageError(f"{file} is not a report of schemaVersion {SCHEMA_VERSION}: {cause}") from None
    if not {"schema_version", "scenarios"} <= results.model_fields_set:
        raise UsageError(f"{file} is not a report: it lacks `schemaVersion` or `scenarios`")
    return results


def merge(parts: Iterable[Results]) -> Results:
    """One document with every part's runs, in an order that does not depend on who finished first."""
    scenarios: dict[str, ScenarioResult] = {}
    runs: dict[str, dict[str, Run]] = {}
    contracts: dict[str, ContractResult] = {}
    capabilities: dict[str, list[str]] = {}
    fuzzing: dict[str, FuzzResult] = {}
    mutation: dict[str, MutationResult] = {}
    for part in parts:
        mutation |= {each.path: each for each in part.mutation}
        fuzzing |= {each.to_json(): each for each in part.fuzzing}
        capabilities |= part.capabilities
        for scenario in part.scenarios:
            if scenario.error or scenario.path not in scenarios:
                scenarios[scenario.path] = scenario
            cells = runs.setdefault(scenario.path, {})
            for run in scenario.runs:
                cells[run.column] = max(
                    run, cells.get(run.column, run), key=lambda r: _WEIGHT.index(r.status)
                )
        for contract in part.contracts:
            known = contracts.get(contract.path)
            contracts[contract.path] = _join_coverage(known, contract) if known else contract
    return Results(
        scenarios=[
            scenarios[path].model_copy(update={"runs": [run for _, run in sorted(runs[path].items())]})
            for path in sorted(scenarios)
        ],
        contracts=[contracts[path] for path in sorted(contracts)],
        capabilities=dict(sorted(capabilities.items())),
        fuzzing=[fuzzing[text] for text in sorted(fuzzing)],
        mutation=[mutation[path] for path in sorted(mutation)],
    )


def _join_coverage(first: ContractResult, second: ContractResult) -> ContractResult:
    files = {file.path: file for file in first.files}
    for file in second.files:
        known = files.setdefault(file.path, file)
        if known.text != file.text:
            raise UsageError(f"cannot merge: the results come from two versions of {file.path}")
        files[file.path] = known.model_copy(update={"covered": sorted({*known.covered, *file.covered})})
    return first.model_copy(
        update={"files": list(files.values()), "assurance": first.assurance or second.assurance}
    )
