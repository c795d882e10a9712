"""The pytest plugin: collects scenario files and offers the `chain` fixture.

pytest loads it in every project of the environment, so this module imports the rest only on first use.
"""

from __future__ import annotations

from collections.abc import Callable, Generator, Iterator
from pathlib import Path
from typing import TYPE_CHECKING

import pytest

from proofforge.pytest_plugin.collector import ResultCollector
from proofforge.pytest_plugin.garbage import collector_paused
from proofforge.testkit.scenario import is_scenario

if TYPE_CHECKING:
    from proofforge.testkit.fixture.chain import Chain


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("proofforge").addoption
    for flag, name, text in (
        ("--target", "TARGET", "run scenarios and `chain` tests on this target only"),
        ("--executor", "NAME", "use this executor in place of its target's default"),
        ("--build-option", "KEY=VALUE", "a build option, as for `proofforge run --set`"),
    ):
        add(flag, action="append", default=[], metavar=name, help=f"{text} (repeats)")
    add("--optimization", type=int, choices=(0, 1), default=1, help="0 turns the compiler's passes off")
    add(
        "--vm-time-limit",
        type=float,
        metavar="SECONDS",
        help="how long a step may take, on a VM or the reference",
    )
    add(
        "--conformance-strict",
        action="store_true",
        help="fail a run that is unavailable, inapplicable or partly unchecked",
    )
    add(
        "--conformance-ports-only",
        "--ports-only",
        action="store_true",
        help="fail a scenario where our own build would run in place of a port",
    )
    add("--conformance-report", metavar="DIR", help="write the conformance report there")
    add("--conformance-lcov", metavar="FILE", help="write the contracts' line and branch coverage there")
    add("--conformance-baseline", metavar="REPORT", help="show what changed since that report")
    add(
        "--conformance-tolerance",
        type=float,
        metavar="PERCENT",
        help="fail on a regression against the baseline, letting costs rise by this much",
    )


def pytest_configure(config: pytest.Config) -> None:
    config.addinivalue_line("markers", "targets(*names): run a `chain` test on these targets only")
    option = config.option
    if "--strict" in config.invocation_params.args:
        option.conformance_strict = True
    if not hasattr(config, "workerinput"):
        if option.target or option.executor or option.build_option:
            from proofforge.pytest_plugin.choices import choices_of

            choices_of(config)
        config.pluginmanager.register(ResultCollector(config), "proofforge-results")


def pytest_collect_file(file_path: Path, parent: pytest.Collector) -> pytest.Collector | None:
    if not is_scenario(file_path):
        return None
    from proofforge.pytest_plugin.items import ScenarioFile

    return ScenarioFile.from_parent(parent, path=file_path)


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    """Results travel on the test's report, which xdist brings home from any worker."""
    report = yield
    if report.when == "call" and (results := vars(item).pop("conformance_results", None)):
        vars(report)["conformance_results"] = results
    if counts := vars(item).pop("conformance_counts", None):
        vars(report)["conformance_counts"] = counts
    fixtures = {"proofforge_lane", "open_chain"}.intersection(getattr(item, "fixturenames", ()))
    if fixtures or hasattr(item, "conformance_lanes"):
        vars(report)["conformance_test"] = True
    return report


@pytest.hookimpl(wrapper=True, tryfirst=True)
def pytest_runtest_call(item: pytest.Item) -> Generator[None, None, None]:
    """It comes before Hypothesis's own hook, which reads the settings that this changes."""
    __tracebackhide__ = True
    chain = vars(item).get("conformance_chain")
    if not (chain and isinstance(item, pytest.Function) and hasattr(item.obj, "hypothesis")):
        return (yield)
    from proofforge.pytest_plugin.examples import isolated_examples

    with isolated_examples(item, chain):
        return (yield)


def pytest_generate_tests(metafunc: pytest.Metafunc) -> None:
    if "proofforge_lane" in metafunc.fixturenames:
        from proofforge.pytest_plugin.choices import choices_of

        marker = metafunc.definition.get_closest_marker("targets")
        lanes = choices_of(metafunc.config).named_lanes(marker.args if marker else ())
        metafunc.parametrize("proofforge_lane", lanes.values(), ids=lanes.keys(), indirect=True)


@pytest.fixture
def proofforge_lane(request: pytest.FixtureRequest) -> object:
    """What `chain` runs on. A project that has a `chain` fixture of its own never asks for this one."""
    return request.param


@pytest.fixture
def chain(request: pytest.FixtureRequest, proofforge_lane: object) -> Iterator[Chain]:
    """A fresh chain. The test runs once per target, and each call is compared with the reference."""
    with collector_paused():
        from proofforge.pytest_plugin.lifetime import one_chain

    yield from one_chain(request)


@pytest.fixture
def open_chain(request: pytest.FixtureRequest) -> Iterator[Callable[[str], Chain]]:
    """Opens a fresh chain of the named target at each call, for a test that needs several at once."""
    from proofforge.pytest_plugin.lifetime import chain_opener

    yield from chain_opener(request)
