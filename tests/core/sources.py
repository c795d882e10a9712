"""Small contracts from the text of their methods."""

from textwrap import dedent, indent

from proofforge.testkit.fuzz.programs.contracts import with_imports
from proofforge.testkit.fuzz.trial import compile_source


def source_of(members, before="", keywords=""):
    body = indent(dedent(members).strip("\n"), "    ")
    return with_imports(f"{dedent(before)}\nclass Sample(Contract{keywords}):\n{body}")


def module_of(members, before="", keywords=""):
    return compile_source(source_of(members, before, keywords))


def line_of(source, diagnostic):
    return source.split("\n")[diagnostic.span.line - 1].strip()
