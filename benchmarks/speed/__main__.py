"""Times and memory of ProofForge itself. Prints Markdown. Name tables to run only those."""

import sys

from benchmarks.speed.commands import command_table
from benchmarks.speed.compiling import compile_table
from benchmarks.speed.fixture import fixture_table, sui_growth_table
from benchmarks.speed.stepping import step_table

TABLES = {
    "compile": compile_table,
    "step": step_table,
    "fixture": fixture_table,
    "sui": sui_growth_table,
    "commands": command_table,
}

if __name__ == "__main__":
    for name in sys.argv[1:] or TABLES:
        print(*TABLES[name](), sep="\n", end="\n\n", flush=True)
