"""Who may use the server: with a key, whoever has it; without, only programs and pages of this machine."""

import hashlib
import hmac
import ipaddress
import re
from http import HTTPStatus

from starlette.datastructures import Headers

from levt_jax.server.refusals import Refused

_HOST = re.compile(r"\[([^]]+)](?::\d*)?|([^:]+)(?::\d*)?")


def is_loopback(host: str) -> bool:
    """Of names only `localhost` counts: anyone can point a name of their own at 127.0.0.1."""
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host.lower() == "localhost"


def check_host(headers: Headers) -> None:
    """Refuses a page that has had its own name resolved to this machine."""
    host = _HOST.fullmatch(headers.get("host", ""))
    if not host or not is_loopback(host[1] or host[2]):
        message = "Without LEVT_API_KEY, this server answers only as localhost, 127.0.0.1 or [::1]."
        raise Refused(HTTPStatus.FORBIDDEN, message)


def check_origin(headers: Headers) -> None:
    """Refuses a form or a script on another site. Programs send neither of these headers."""
    own = f"http://{headers.get('host')}"
    if headers.get("origin", own) != own or headers.get("sec-fetch-site", "none") not in (
        "none",
        "same-origin",
    ):
        raise Refused(
            HTTPStatus.FORBIDDEN, "Without LEVT_API_KEY, other sites' pages may not use this server."
        )


def key_in(headers: Headers) -> str | None:
    """From `Authorization: DeepL-Auth-Key KEY` or `Authorization: Bearer KEY`."""
    scheme, _, key = headers.get("authorization", "").partition(" ")
    return key.strip() if scheme.lower() in ("deepl-auth-key", "bearer") else None


def check_key(given: object, key: str) -> None:
    """Digests are compared, so the time tells neither the key's characters nor its length."""
    if not isinstance(given, str) or not hmac.compare_digest(digest(given), digest(key)):
        message = "The key is missing or wrong. Send the header 'Authorization: DeepL-Auth-Key KEY'."
        raise Refused(HTTPStatus.FORBIDDEN, message, {"WWW-Authenticate": "Bearer"})


def digest(key: str) -> bytes:
    return hashlib.sha256(key.encode()).digest()
