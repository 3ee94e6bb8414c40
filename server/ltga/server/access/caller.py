"""What each role may do."""

from dataclasses import dataclass
from enum import Enum

from ltga.client.errors import ForbiddenError
from ltga.client.token_file import Role


class Right(Enum):
    ENTER = "call this server"
    READ = "read runs"
    RUN = "start or change runs"
    EVALUATE = "evaluate"


_RIGHTS = {
    Role.ADMIN: {Right.ENTER, Right.READ, Right.RUN, Right.EVALUATE},
    Role.USER: {Right.ENTER, Right.READ, Right.RUN, Right.EVALUATE},
    Role.VIEWER: {Right.ENTER, Right.READ},
    Role.EVALUATOR: {Right.ENTER, Right.EVALUATE},
}


@dataclass(frozen=True)
class Caller:
    name: str  # the owner of the runs that it creates; empty without a named token
    role: Role

    def require(self, right: Right) -> None:
        if right not in _RIGHTS[self.role]:
            raise ForbiddenError(
                f"the token of {self.name!r} has the role {self.role}, which cannot {right.value}"
            )

    def may_change(self, owner: str) -> bool:
        return self.role is Role.ADMIN or (self.role is Role.USER and owner == self.name)

    def require_change(self, run_id: str, owner: str) -> None:
        self.require(Right.RUN)
        if not self.may_change(owner):
            allowed = f"{owner!r} or an admin" if owner else "an admin"
            raise ForbiddenError(
                f"only {allowed} can change run {run_id}, and this token is of {self.name!r}"
            )

    @property
    def evaluates_for_all(self) -> bool:
        """An answer changes a run, so a user's evaluators get only that user's candidates."""
        return self.role in (Role.ADMIN, Role.EVALUATOR)
