"""A setting guarded by roles and an emergency stop, both mixed in from neighbouring files."""

from access_control import AccessControl, Role
from pausable import Pausable

from proofforge import caller, ensures, entry, u64, view


class Roles(AccessControl, Pausable):
    setting: u64

    def __init__(self) -> None:
        self.members[Role.ADMIN][caller()] = True

    @entry
    @ensures(lambda self, old: old.members[Role.PAUSER][caller()] and self.paused)
    def pause(self) -> None:
        self.require_role(Role.PAUSER)
        self.set_paused(True)

    @entry
    @ensures(lambda old: old.members[Role.ADMIN][caller()])
    def resume(self) -> None:
        self.require_role(Role.ADMIN)
        self.set_paused(False)

    @entry
    @ensures(lambda old: old.members[Role.WRITER][caller()] and not old.paused)
    @ensures(lambda self, value: self.setting == value)
    def write(self, value: u64) -> None:
        self.require_running()
        self.require_role(Role.WRITER)
        self.setting = value

    @view
    def read(self) -> u64:
        return self.setting
