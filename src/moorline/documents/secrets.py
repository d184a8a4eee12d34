"""Recognises files that exist to hold keys and passwords, by name or by content."""

import re

from moorline.text.patterns import lazy

_ENDINGS = (
    ".env .envrc .flaskenv .dev.vars .pem .key .p8 .p12 .pfx .ppk .jks .keystore .keytab .kdbx "
    ".gpg .ovpn .tfvars .tfvars.json .tfstate .publishsettings .secret .secrets .token .kubeconfig "
    ".netrc .npmrc .pypirc .pgpass .htpasswd .my.cnf .s3cfg .boto .dockercfg .git-credentials"
)
_SECRET_ENDINGS = tuple(_ENDINGS.split())
_DATA = r"\.(?:json|ya?ml|toml|ini|cfg|conf|xml|csv|properties)"
_SECRET_NAME = re.compile(
    rf"""\.env[._-].* | _netrc | pgpass\.conf | htpasswd | wp-config\.php
       | id_(?:rsa|dsa|ecdsa|ed25519)[\w-]* | .*[._-]id_(?:rsa|dsa|ecdsa|ed25519)
       | (?:auth|token)\.json | token | \w+_(?:password|secret|token|api_key)
       | \.?(?:credentials?|creds|secrets?|passwords?|kubeconfig|密码|账号密码|密钥
             |(?:api|access|secret|private)[_-]?keys?)(?:{_DATA})?
       | .*[ ._-](?:credentials|secrets?|passwords|accesskeys){_DATA}
       | (?:client[_-]?secret|service[_-]?account|secrets\.|credentials\.).*\.json""",
    re.VERBOSE,
)
# What a copy, or the version for one stage, adds to a name: server.key.bak, prod.env.local.
_VARIANT = re.compile(
    r"(?:~| \(\d+\)| copy|\.(?:txt|bak|backup|old|orig|save|copy|\d+|local|dev|development|test"
    r"|stage|staging|prod|production|example|sample|template|dist))$"
)
_MOST_VARIANTS = 4
# A key's first line alone, as in a manual or a parser, is no key. In JSON its breaks are escaped.
_PRIVATE_KEY = lazy(
    r"""BEGIN[A-Z0-9 ]{0,20}PRIVATE[ ]KEY[A-Z ]{0,6}-{4,5}
          (?:(?!-{4})[\s\S]){0,300}? (?:[A-Za-z0-9+/]|\\/){60}
      | Private-Lines:[ ]\d+\s+[A-Za-z0-9+/]{40}  # PuTTY
      | AGE-SECRET-KEY-1[A-Z0-9]{58}
      | client-key-data"?:[ ]"?[A-Za-z0-9+/]{60}""",
    re.VERBOSE,
)
_SIGNS_OF_A_KEY = ("PRIVATE KEY", "Private-Lines", "AGE-SECRET-KEY", "client-key-data")


def is_secret_name(name: str) -> bool:
    name = name.lower().rstrip(". ")
    for _ in range(_MOST_VARIANTS):
        if name.endswith(_SECRET_ENDINGS) or _SECRET_NAME.fullmatch(name):
            return True
        name, variant = _VARIANT.subn("", name)
        if not variant:
            break
    return False


def holds_private_key(text: str) -> bool:
    return any(sign in text for sign in _SIGNS_OF_A_KEY) and bool(_PRIVATE_KEY.search(text))
