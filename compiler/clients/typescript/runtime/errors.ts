// What a client throws.

/** The call failed with a name, and changed nothing. Each name that the client knows has a subclass. */
export class Failure<Name extends string = string> extends Error {
  override readonly name: Name;

  constructor(name: Name) {
    super(name);
    this.name = name;
  }
}

/** The call ended without a name that the client can tell, or its reply cannot be read. */
export class ChainError extends Error {
  override readonly name = "ChainError";
}

/** A value that its type or the chain cannot carry. Nothing was sent. */
export class BadArgument extends Error {
  override readonly name = "BadArgument";
}
