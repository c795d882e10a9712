"""Any name is an actor's, so a mistyped one is a stranger. This finds the likely slips."""

import re
import unicodedata

from proofforge.compiler.contract import types as t
from proofforge.testkit.scenario.script import Script, as_call


def lookalike_actors(script: Script) -> list[str]:
    """Names of callers and arguments that differ only in case, width, spaces or punctuation."""
    alike: dict[str, set[str]] = {}
    for action in script.actions:
        step = as_call(script.steps[action.positions[0]], action.method)
        pairs = zip(action.method.params, step.args, strict=True)
        for name in (step.caller, *(str(arg) for param, arg in pairs if param.type == t.ADDRESS)):
            plain = re.sub(r"\W", "", unicodedata.normalize("NFKC", name).casefold())
            alike.setdefault(plain, set()).add(name)
    return next((sorted(names) for names in alike.values() if len(names) > 1), [])
