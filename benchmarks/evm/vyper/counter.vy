count: uint64


@external
def increment():
    self.count += 1


@external
@view
def get() -> uint64:
    return self.count
