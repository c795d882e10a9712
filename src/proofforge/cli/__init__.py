"""The `proofforge` command. Each subcommand is a module with a function `command`, imported on demand."""

import io
import sys
from importlib import import_module
from typing import NoReturn

COMMANDS = {
    "init": "Write a starter project",
    "check": "Report what each target refuses in a contract",
    "build": "Compile a contract for each target",
    "run": "Run scenario files on each chain's VM",
    "fuzz": "Search for calls that break a claim, or on which chains differ",
    "mutate": "Count the seeded faults that the scenarios and claims catch",
    "verify": "Prove or refute a contract's claims",
    "generate": "Write a typed client",
    "snapshot": "Write or check the cost snapshot",
    "report": "Write the conformance report",
    "gate": "Say whether a backend may ship",
    "deploy": "Deploy and initialise a contract on a node",
    "targets": "Show what each target supports",
    "tools": "List or install the optional tools",
    "schema": "Print the JSON Schema of scenario files",
}

_USAGE = "Usage: proofforge COMMAND [ARGS]..."


def main() -> NoReturn:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="backslashreplace")
    sys.exit(dispatch(sys.argv[1:]))


def dispatch(arguments: list[str]) -> int:
    """Runs one command line and returns its exit status."""
    match arguments:
        case ["--help" | "-h", *_]:
            print(_help())
            return 0
        case ["--version"]:
            from importlib.metadata import version

            print(f"proofforge {version('proofforge')}")
            return 0
        case [name, *rest] if name in COMMANDS:
            from proofforge.cli.frame import invoke

            return invoke(name, lambda: import_module(f"{__name__}.{name}").command, rest)
        case [name, *_]:
            from proofforge.compiler.contract.suggestions import nearest

            print(
                f"{_USAGE}\nerror: there is no command `{name}`; {nearest(name, COMMANDS)}", file=sys.stderr
            )
        case _:
            print(_help(), file=sys.stderr)
    return 2


def _help() -> str:
    commands = "\n".join(f"  {name:<10}{summary}" for name, summary in COMMANDS.items())
    return (
        f"{_USAGE}\n\nWrite a contract once, run it on six chains' VMs, and see that every trace agrees.\n\n"
        f"Commands:\n{commands}\n\nOptions:\n  --version   Show the version\n"
        "  -h, --help  Show this message, or after a command, its options"
    )
