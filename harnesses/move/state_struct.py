"""The declaration of a package's `State`, which a node would give with the module's ABI.

The layout names the field of each variable. The declaration says what lies between them, and what the key of
a nested map is called.
"""

import re
from typing import Final

from proofforge.compiler.build.artifact import Artifact
from proofforge.harnesses.protocol import Inapplicable

STATE: Final = "State"


def fields_of(artifact: Artifact, struct: str) -> dict[str, str]:
    """The Move type of each field, in order. Raises `Inapplicable`."""
    source = artifact.code.decode(errors="replace")
    declared = re.search(rf"^ *(?:public )?struct {struct} has [a-z, ]+\{{([^}}]*)\}}", source, re.MULTILINE)
    if declared is None:
        raise Inapplicable(f"the package declares no struct `{struct}`")
    body = "".join(re.sub("//.*", "", declared[1]).split())
    names_and_types = re.split(r"(?:^|,)(\w+):(?!:)", body.rstrip(","))[1:]
    return dict(zip(names_and_types[::2], names_and_types[1::2], strict=True))
