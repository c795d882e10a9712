"""The command line, in a project folder of its own."""

from tests.kit.conftest import cli, project

__all__ = ["cli", "project"]
