"""`proofforge targets`: the support matrix."""

from proofforge.cli.output import say
from proofforge.reports import support
from proofforge.reports.text import table


def command() -> None:
    """Show the targets, what each supports, their executors and their options."""
    tables = [
        support.target_table(),
        support.support_matrix(),
        support.executor_table(),
        support.option_table(),
    ]
    say("\n\n".join(table(head, rows) for head, rows in tables))
