"""An OpenID provider on loopback, strict about the client's secret, redirect URI and PKCE.

It is our own because no release of oidc-provider-mock for Python 3.11 runs on our Authlib.
"""

import hashlib
import json
import secrets
import threading
import time
from base64 import b64encode, urlsafe_b64encode
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlencode, urlsplit

from joserfc import jwt
from joserfc.jwk import RSAKey

CLIENT_ID, CLIENT_SECRET = "console", "secret"
_BASIC = "Basic " + b64encode(f"{CLIENT_ID}:{CLIENT_SECRET}".encode()).decode()
_PAGE = b"""<!doctype html><title>Provider</title>
<form method="post"><input name="sub"><button>Authorize</button></form>"""


@contextmanager
def running_provider():
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        # Another site than the console's 127.0.0.1, as far as cookies go.
        server.issuer = f"http://localhost:{server.server_port}"
        server.key = RSAKey.generate_key(2048, {"kid": "only"})
        server.users, server.codes = {}, {}
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        issuer, path = self.server.issuer, urlsplit(self.path).path
        if path == "/.well-known/openid-configuration":
            metadata = {
                "issuer": issuer,
                "authorization_endpoint": f"{issuer}/authorize",
                "token_endpoint": f"{issuer}/token",
                "jwks_uri": f"{issuer}/jwks",
                "id_token_signing_alg_values_supported": ["RS256"],
            }
            self._json(200, metadata)
        elif path == "/jwks":
            self._json(200, {"keys": [self.server.key.as_dict(private=False)]})
        elif path == "/authorize":
            self._send(200, {"Content-Type": "text/html"}, _PAGE)
        else:
            self._send(404, {})

    def do_PUT(self):
        self.server.users[self.path.removeprefix("/users/")] = json.loads(self._body())
        self._send(204, {})

    def do_POST(self):
        url, form = urlsplit(self.path), dict(parse_qsl(self._body()))
        if url.path == "/token":
            self._token(form)
        else:
            self._authorize(dict(parse_qsl(url.query)), form.get("sub"))

    def _authorize(self, asked, subject):
        assert (asked["response_type"], asked["client_id"]) == ("code", CLIENT_ID)
        assert {"openid", "email"} <= set(asked["scope"].split())
        answer = {"error": "access_denied"}
        if subject:
            answer = {"code": secrets.token_urlsafe()}
            self.server.codes[answer["code"]] = asked, subject
        query = urlencode(answer | {"state": asked["state"]})
        self._send(302, {"Location": f"{asked['redirect_uri']}?{query}"})

    def _token(self, form):
        if self.headers["Authorization"] != _BASIC:
            return self._json(401, {"error": "invalid_client"})
        asked, subject = self.server.codes.pop(form["code"], ({}, None))
        digest = hashlib.sha256(form["code_verifier"].encode()).digest()
        shown = urlsafe_b64encode(digest).rstrip(b"=").decode(), form["redirect_uri"]
        if shown != (asked.get("code_challenge"), asked.get("redirect_uri")):
            return self._json(400, {"error": "invalid_grant"})
        now = int(time.time())
        claims = {"iss": self.server.issuer, "sub": subject, "aud": CLIENT_ID}
        claims |= {"iat": now, "exp": now + 300, "nonce": asked["nonce"]}
        claims |= self.server.users[subject]
        id_token = jwt.encode({"alg": "RS256", "kid": "only"}, claims, self.server.key)
        return self._json(200, {"access_token": "a", "token_type": "Bearer", "id_token": id_token})

    def _body(self):
        return self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()

    def _json(self, status, value):
        self._send(status, {"Content-Type": "application/json"}, json.dumps(value).encode())

    def _send(self, status, headers, body=b""):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": str(len(body))}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)
