"""From the plan and the IR to a Yul syntax tree."""
