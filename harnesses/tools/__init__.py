"""Optional tools that pip cannot deliver: what they are, where they live and how they get there."""

from proofforge.compiler.cache import cache_root
from proofforge.harnesses.tools.catalogue import TOOLS, tool_named
from proofforge.harnesses.tools.errors import InstallFailed, ToolMissing, UnknownTool
from proofforge.harnesses.tools.store import install, is_installed, require
from proofforge.harnesses.tools.tool import Tool

__all__ = [
    "TOOLS",
    "InstallFailed",
    "Tool",
    "ToolMissing",
    "UnknownTool",
    "cache_root",
    "install",
    "is_installed",
    "require",
    "tool_named",
]
