"""A target from another package: an EVM rollup that has no block height, coins, tokens, peers or upgrades."""

from dataclasses import replace

from proofforge.compiler import capabilities
from proofforge.compiler.backends.evm.backend import generate as generate_evm
from proofforge.compiler.targets.evm import TARGET as EVM
from proofforge.harnesses.evm.revm import RevmExecutor
from proofforge.harnesses.registry import ExecutorEntry, Role

LACKS = (capabilities.HEIGHT, capabilities.VALUE, capabilities.INVOKE, capabilities.HOLD, capabilities.ISSUE)


def generate(module, context):
    output = generate_evm(module, context)
    return replace(output, files={**output.files, "rollup.txt": f"{module.name}\n".encode()})


class Sequencer(RevmExecutor):
    def version(self):
        return f"a sequencer over {super().version()}"


TARGET = replace(
    EVM,
    id="evm-rollup",
    short_name="rollup",
    backend=f"{__name__}:generate",
    lowerings=tuple(row for row in EVM.lowerings if row.capability not in LACKS),
    options=tuple(replace(option, choices=None) for option in EVM.options),
    cost_unit=None,
    cost_model=None,
    code_swap=None,
)
EXECUTOR = ExecutorEntry("sequencer", TARGET.id, Role.DEFAULT, f"{__name__}:Sequencer", "revm")
