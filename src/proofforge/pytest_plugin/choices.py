"""What pytest's command line chose: the lanes to run and how."""

from collections.abc import Sequence
from dataclasses import dataclass

import pytest

from proofforge.compiler.targets.registry import find_target
from proofforge.testkit.messages.errors import UsageError
from proofforge.testkit.running.execution import DEFAULT_TIME_LIMIT
from proofforge.testkit.running.selection import Lane, Settings, chain_of, parse_options, select_lanes


@dataclass(frozen=True)
class Choices:
    lanes: list[Lane | None]
    settings: Settings
    strict: bool

    def by_chain(self) -> dict[str, list[Lane | None]]:
        chains: dict[str, list[Lane | None]] = {}
        for lane in self.lanes:
            chains.setdefault(chain_of(lane), []).append(lane)
        return chains

    def lane_for(self, target: str) -> Lane | None:
        """On the first executor that was chosen for it, or else on its default."""
        [default] = select_lanes([target], [])
        return self.by_chain().get(chain_of(default), [default])[0]

    def named_lanes(self, only: Sequence[str]) -> dict[str, Lane | None]:
        """By test id, which names the executor only where a target has several. `only` names targets."""
        try:
            wanted = {find_target(name).id for name in only}
        except UsageError as error:
            pytest.fail(f"in the `targets` marker: {error}", pytrace=False)
        return {
            f"{chain}-{lane.executor.name}" if lane and len(lanes) > 1 else chain: lane
            for chain, lanes in self.by_chain().items()
            for lane in lanes
            if lane is None or not wanted or lane.target.id in wanted
        }


_CHOICES = pytest.StashKey[Choices]()


def choices_of(config: pytest.Config) -> Choices:
    if _CHOICES not in config.stash:
        option = config.option
        try:
            lanes, options = select_lanes(option.target, option.executor), parse_options(option.build_option)
        except UsageError as error:
            raise pytest.UsageError(str(error)) from None
        time_limit = option.vm_time_limit or DEFAULT_TIME_LIMIT
        settings = Settings(
            bool(option.optimization),
            options,
            time_limit,
            root=config.rootpath,
            ports_only=option.conformance_ports_only,
            counts=bool(option.conformance_lcov),
        )
        config.stash[_CHOICES] = Choices(lanes, settings, option.conformance_strict)
    return config.stash[_CHOICES]
