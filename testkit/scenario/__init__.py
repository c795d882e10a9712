"""Scenario files: their format, reading them, and turning them into steps for a chain."""

from pathlib import Path
from typing import Final

SUFFIX: Final = ".scenario.toml"


def name_of(path: Path) -> str:
    return path.name.removesuffix(SUFFIX)
