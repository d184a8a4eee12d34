"""When sessions may recall each other through a project: only if they are one person's."""

from dataclasses import dataclass

from moorline.store.catalog import SessionInfo

# What a client sends in place of a value that it does not have.
_NO_VALUES = ("", "null", "undefined", "None")
_TEMPLATES = (("{{", "}}"), ("${", "}"))


def is_no_value(name: str) -> bool:
    unfilled = (closing in name.partition(opening)[2] for opening, closing in _TEMPLATES)
    return name.strip() in _NO_VALUES or any(unfilled)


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
