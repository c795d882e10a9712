"""A mixin that keeps who holds which role."""

from enum import Enum

from proofforge import Address, Contract, Event, Indexed, Map, caller, emit, ensures, entry, view


class Role(Enum):
    ADMIN = 0
    PAUSER = 1
    WRITER = 2


class RoleChanged(Event):
    role: Indexed[Role]
    account: Indexed[Address]
    granted: bool


class AccessControl(Contract):
    members: Map[Role, Map[Address, bool]]

    def require_role(self, role: Role) -> None:
        assert self.members[role][caller()], "MissingRole"

    @entry
    @ensures(lambda old: old.members[Role.ADMIN][caller()])
    @ensures(lambda self, role, account: self.members[role][account])
    def grant(self, role: Role, account: Address) -> None:
        self.require_role(Role.ADMIN)
        if not self.members[role][account]:
            self.members[role][account] = True
            emit(RoleChanged(role, account, True))

    @entry
    @ensures(lambda old, account: account == caller() or old.members[Role.ADMIN][caller()])
    @ensures(lambda self, role, account: not self.members[role][account])
    def revoke(self, role: Role, account: Address) -> None:
        if account != caller():
            self.require_role(Role.ADMIN)
        if self.members[role][account]:
            del self.members[role][account]
            emit(RoleChanged(role, account, False))

    @view
    def has_role(self, role: Role, account: Address) -> bool:
        return self.members[role][account]
