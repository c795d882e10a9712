"""The command line in a project folder of its own, and the optional tools."""

from tests.kit.conftest import cli, project
from tests.ports.conftest import tool

__all__ = ["cli", "project", "tool"]
