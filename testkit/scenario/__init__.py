"""Scenario files: their format, reading them, and turning them into steps for a chain."""

import os
from pathlib import Path
from typing import Final

SUFFIX: Final = ".scenario.toml"


def name_of(path: Path) -> str:
    return os.fsencode(path.name).decode(errors="backslashreplace").removesuffix(SUFFIX)
