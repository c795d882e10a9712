"""The user's cache of installed tools. A tool's folder is either whole or absent."""

import shutil
from pathlib import Path

from proofforge.compiler.cache import tool_folder
from proofforge.harnesses.tools.errors import InstallFailed, ToolMissing
from proofforge.harnesses.tools.tool import Tool


def is_installed(tool: Tool) -> bool:
    return _folder(tool).is_dir()


def require(tool: Tool) -> Path:
    """The folder of an installed tool. Never downloads: raises `ToolMissing` instead."""
    folder = _folder(tool)
    if not folder.is_dir():
        raise ToolMissing(tool.name)
    return folder


def install(tool: Tool) -> Path:
    """Install `tool` unless it is there, and return its folder. Safe from many processes at once."""
    from filelock import FileLock

    folder = _folder(tool)
    try:
        if not folder.is_dir():
            folder.parent.mkdir(parents=True, exist_ok=True)
            with FileLock(folder.with_name(f".{folder.name}.lock")):
                if not folder.is_dir():
                    _stage_and_publish(tool, folder)
        if tool.prepare:
            tool.prepare(folder)
    except (InstallFailed, OSError) as error:
        raise InstallFailed(f"cannot install `{tool.name}`: {error}") from error
    return folder


def _stage_and_publish(tool: Tool, folder: Path) -> None:
    # The lock makes a fixed name safe, and a fixed name lets us clear what a killed install left.
    stage = folder.with_name(f".{folder.name}.partial")
    shutil.rmtree(stage, ignore_errors=True)
    try:
        for part in ("tool", "scratch"):
            (stage / part).mkdir(parents=True)
        tool.recipe.fill(stage / "tool", stage / "scratch")
        (stage / "tool").rename(folder)
    finally:
        shutil.rmtree(stage, ignore_errors=True)


def _folder(tool: Tool) -> Path:
    return tool_folder(tool.name, tool.recipe.key)
