"""When sessions may recall each other through a project: only if they are one person's."""

import re
from dataclasses import dataclass

from moorline.store.catalog import SessionInfo

# What a client sends in place of a value that it does not have.
_NO_VALUE = re.compile(r".*(?:\{\{.*\}\}|\$\{.*\}).*|null|undefined|None|")


def is_no_value(name: str) -> bool:
    return bool(_NO_VALUE.fullmatch(name.strip()))


@dataclass(frozen=True, slots=True)
class Grant:
    """What an access token says about sharing."""

    project: str | None = None
    personal: bool = False

    def is_one_person(self, user: str) -> bool:
        """Whether all requests with this token and end user come from the same person."""
        return self.personal or not is_no_value(user)

    def default_project(self, user: str) -> str | None:
        return self.project if self.is_one_person(user) else None

    def would_pool(self, session: SessionInfo) -> bool:
        """Whether the session may be in its project only because strangers hold this token."""
        return session.project == self.project and not self.is_one_person(session.user)
