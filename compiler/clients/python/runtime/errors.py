"""What a client raises."""


class Failure(Exception):
    """The call failed with a name, and changed nothing. Each name that the client knows has a subclass."""

    name: str

    def __init__(self, name: str | None = None) -> None:
        if name is not None:
            self.name = name
        super().__init__(self.name)


class ChainError(Exception):
    """The call ended without a name that the client can tell, or its reply cannot be read."""


class BadArgument(ValueError):
    """A value that its type or the chain cannot carry. Nothing was sent."""
