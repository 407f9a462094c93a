"""What libpq's URLs may say, and asyncpg does not know. It would send all that to the server."""

import ssl
from urllib.parse import parse_qsl, quote, urlencode

from casewright_runtime.failures import Outage

CONNECT_SECONDS = 5

# These values ask for nothing but what asyncpg does anyway.
_AS_IT_IS = {
    "channel_binding": ("disable", "prefer"),
    "gssencmode": ("disable", "prefer"),
    "load_balance_hosts": ("disable",),
    "sslcompression": ("0",),
    "sslsni": ("1",),
}


class Refused(Outage):
    """No connection is possible with this URL. The text holds no password."""


def for_asyncpg(url: str) -> tuple[str, int | None]:
    """The URL in words that asyncpg and older libpqs know too, and how long connecting may take."""
    start, _, query = url.partition("?")
    options = dict(parse_qsl(query))
    for name in options.keys() & _AS_IT_IS.keys():
        if (value := options.pop(name)) not in _AS_IT_IS[name]:
            instead = "Take it out"
            if name == "channel_binding":
                instead = "Check the server with sslmode=verify-full&sslrootcert=system instead"
            raise Refused(f"The database URL's {name}={value} is not supported. {instead}")
    if options.get("sslrootcert") == "system":
        if options.setdefault("sslmode", "verify-full") != "verify-full":
            raise Refused("The database URL's sslrootcert=system needs sslmode=verify-full")
        if not (trusted := ssl.get_default_verify_paths().cafile):
            raise Refused("This system has no file of CAs for sslrootcert=system. Name the CA's")
        options["sslrootcert"] = trusted
    seconds = options.pop("connect_timeout", str(CONNECT_SECONDS))
    if not seconds.isdecimal():
        raise Refused("The database URL's connect_timeout must be a whole number of seconds")
    query = urlencode(options, quote_via=quote, safe="/")
    return f"{start}?{query}" if query else start, int(seconds) or None
