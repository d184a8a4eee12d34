"""Settings: from arguments or flags, then MOORLINE_* variables, then a TOML file."""

import os
from pathlib import Path
from typing import Annotated, Any, Self

from platformdirs import user_config_path, user_data_path
from pydantic import Field, SecretStr, ValidationError, field_validator
from pydantic_settings import BaseSettings, NoDecode, PydanticBaseSettingsSource, SettingsConfigDict

from moorline.errors import InvalidInputError
from moorline.text.files import read_toml

LOCAL_OWNER = "local"


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="MOORLINE_", env_ignore_empty=True, frozen=True)

    db: str = Field(default_factory=lambda: str(user_data_path("moorline") / "moorline.db"))
    key: SecretStr | None = None
    redact: bool = True
    mask_upstream: bool = False

    upstream: str | None = Field(default_factory=lambda: os.environ.get("OPENAI_BASE_URL") or None)
    api_key: SecretStr = Field(
        default_factory=lambda: SecretStr(os.environ.get("OPENAI_API_KEY", ""))
    )
    model: str | None = None
    memory_model: str | None = None
    timeout: float = Field(120, gt=0)
    window: int | None = Field(None, gt=0)
    reserve: int = Field(1024, ge=0)

    budget: int | None = Field(None, ge=0)
    policy: dict[str, Any] | str = "default"
    embedder: str = "local"

    background: bool = True
    summary_every: int = Field(20, gt=0)
    idle_seconds: float = Field(300, gt=0)
    archive_days: float = Field(30, gt=0)
    capture_limit: int = Field(50, gt=0)
    cache_mb: int = Field(1024, gt=0)

    host: str = "127.0.0.1"
    port: int = Field(8765, ge=0, le=65535)
    token: SecretStr | None = None
    allowed_hosts: Annotated[tuple[str, ...], NoDecode] = ()
    rate_limit: int = Field(60_000, gt=0)

    @property
    def secret(self) -> str | None:
        """The store's key, if it is given here and not in a file."""
        return self.key.get_secret_value() if self.key else None

    @field_validator("allowed_hosts", mode="before")
    @classmethod
    def _split(cls, hosts: object) -> object:
        return hosts.replace(",", " ").split() if isinstance(hosts, str) else hosts

    @classmethod
    def load(cls, **given: Any) -> Self:
        """An argument that is None counts as not given."""
        try:
            return cls(**{name: value for name, value in given.items() if value is not None})
        except ValidationError as error:
            # The value is left out, since it may be a key.
            fault = error.errors()[0]
            cause = (
                "there is no such setting" if fault["type"] == "extra_forbidden" else fault["msg"]
            )
            raise InvalidInputError(f"the setting {fault['loc'][0]!r} is wrong: {cause}") from None

    @classmethod
    def settings_customise_sources(
        cls,
        settings_cls: type[BaseSettings],
        init_settings: PydanticBaseSettingsSource,
        env_settings: PydanticBaseSettingsSource,
        dotenv_settings: PydanticBaseSettingsSource,
        file_secret_settings: PydanticBaseSettingsSource,
    ) -> tuple[Any, ...]:
        return init_settings, env_settings, _from_file


def _from_file() -> dict[str, Any]:
    # Not the working folder: a file in someone else's project must not redirect the user's key.
    usual = user_config_path("moorline") / "moorline.toml"
    if named := os.environ.get("MOORLINE_CONFIG"):
        return read_toml(Path(named))
    return read_toml(usual) if usual.exists() else {}
