"""Signing in at a real Keycloak, whose clients send their claims as other providers do."""

import html
import json
import re
import shutil
import subprocess
import tarfile
from urllib.parse import parse_qsl, urlsplit

import httpx2
import pytest

from casewright_approval.reviewers.provider import Provider, SignInAttempt
from casewright_cli.servers.kafka_programs import _fetched, _maven_environment, find_java
from casewright_cli.servers.process import Child, bare_environment, free_port
from casewright_cli.servers.programs import cached
from tests.end_to_end.outside import until

VERSION = "26.4.7"
CALLBACK = "http://127.0.0.1/console/sign-in/callback"
JAVA = {"JAVA_OPTS_APPEND": "-XX:TieredStopAtLevel=1 -Xshare:auto -Xverify:none"}


def claim(name, attribute, kind, id_token=True, userinfo=True):
    config = {"claim.name": name, "user.attribute": attribute, "jsonType.label": kind}
    config |= {
        "id.token.claim": str(id_token).lower(),
        "userinfo.token.claim": str(userinfo).lower(),
    }
    mapper = "oidc-usermodel-property-mapper"
    return {"name": name, "protocol": "openid-connect", "protocolMapper": mapper, "config": config}


CLIENTS = {
    "keycloak": [claim("email_verified", "emailVerified", "boolean")],
    "okta": [claim("email_verified", "emailVerified", "boolean", id_token=False)],
    "entra": [claim("xms_edov", "emailVerified", "boolean", userinfo=False)],
    "denying": [
        claim("email_verified", "emailVerified", "boolean"),
        claim("xms_edov", "enabled", "boolean"),
    ],
    "silent": [],
}
REALM = {
    "realm": "desk",
    "enabled": True,
    "clientScopes": [
        {
            "name": "email",
            "protocol": "openid-connect",
            "protocolMappers": [claim("email", "email", "String")],
        }
    ],
    "clients": [
        {
            "clientId": name,
            "secret": "secret",
            "redirectUris": [CALLBACK],
            "attributes": {"pkce.code.challenge.method": "S256"},
            "defaultClientScopes": ["email"],
            "protocolMappers": mappers,
        }
        for name, mappers in CLIENTS.items()
    ],
    "users": [
        {
            "username": name,
            "firstName": name,
            "lastName": "Park",
            "email": f"{name}@example.com",
            "emailVerified": verified,
            "enabled": True,
            "credentials": [{"type": "password", "value": "password"}],
        }
        for name, verified in (("kim", True), ("lee", False))
    ],
}


def environment():
    return bare_environment() | JAVA | {"JAVA": str(find_java())}


def fetch(folder):
    goal = "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:copy"
    artifact = f"-Dartifact=org.keycloak:keycloak-quarkus-dist:{VERSION}:tar.gz"
    maven = shutil.which("mvn") or _fetched("mvn")
    argv = [maven, "-B", "-q", "--strict-checksums", goal, artifact, "-DoutputDirectory=."]
    subprocess.run(argv, cwd=folder, env=_maven_environment(find_java(), folder), check=True)
    (archive,) = folder.glob("*.tar.gz")
    with tarfile.open(archive) as packed:
        packed.extractall(folder)
    archive.unlink()
    # Building takes longer than starting, so it is cached too.
    program = folder / f"keycloak-{VERSION}/bin/kc.sh"
    subprocess.run([program, "build", "--db=dev-mem"], env=environment(), check=True)


@pytest.fixture(scope="module")
def issuer(tmp_path_factory):
    programs = cached(f"keycloak-{VERSION}", fetch, title=f"Keycloak {VERSION}")
    home, port = tmp_path_factory.mktemp("keycloak") / "home", free_port()
    shutil.copytree(programs / f"keycloak-{VERSION}", home)
    (home / "data/import").mkdir(parents=True, exist_ok=True)
    (home / "data/import/desk-realm.json").write_text(json.dumps(REALM))
    options = f"--http-enabled=true --http-host=127.0.0.1 --http-port={port} --cache=local"
    options += " --hostname-strict=false --optimized --import-realm"
    argv = [home / "bin/kc.sh", "start", *options.split()]
    server = Child("keycloak", argv, state_dir=home, env=environment())
    server.start()
    try:
        until(lambda: "Listening on" in server.log_tail() or not server.alive(), "Keycloak", 400)
        assert server.alive(), server.log_tail()
        yield f"http://127.0.0.1:{port}/realms/desk"
    finally:
        server.stop(1)
        shutil.rmtree(home)


async def verified_address(issuer, client, user):
    provider, attempt = Provider(issuer, client, "secret"), SignInAttempt("s", "n", "v" * 43)
    async with httpx2.AsyncClient(trust_env=False, timeout=60) as browser:
        form = await browser.get(await provider.address_for(attempt, CALLBACK))
        action = html.unescape(re.search(r'action="([^"]+)"', form.text)[1])
        # Browsers send secure cookies to loopback, and this client does not.
        cookie = "; ".join(f"{name}={value}" for name, value in browser.cookies.items())
        login = {"username": user, "password": "password"}
        back = await browser.post(action, data=login, headers={"Cookie": cookie})
    code = dict(parse_qsl(urlsplit(back.headers["location"]).query))["code"]
    return (await provider.identify(attempt, CALLBACK, code)).verified_email


@pytest.mark.parametrize("client", ["keycloak", "okta", "entra"])
async def test_an_address_counts_only_if_the_provider_has_verified_it(issuer, client):
    assert await verified_address(issuer, client, "kim") == "kim@example.com"
    assert await verified_address(issuer, client, "lee") is None


@pytest.mark.parametrize("client", ["denying", "silent"])
async def test_a_denial_or_silence_verifies_nothing(issuer, client):
    assert await verified_address(issuer, client, "lee") is None
