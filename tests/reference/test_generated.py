"""The committed reference is the snapshot of our messages, routes and settings."""

import json
import re

import pytest

from casewright import Client
from casewright_runtime.http.error_codes import ERROR_CODES
from docs.generate import COMMAND, DOCS, documents


@pytest.fixture(scope="module")
def generated():
    return documents()


def test_the_reference_matches_the_code(generated):
    stale = [
        path.name
        for path, text in generated.items()
        if not path.exists() or path.read_text(encoding="utf-8") != text
    ]
    assert not stale, f"Run `{COMMAND}`, then check that the diff breaks no client."


def test_no_reference_is_left_over(generated):
    assert set((DOCS / "reference").iterdir()) <= set(generated)


def test_the_http_page_names_every_route(generated):
    page = (DOCS / "http.md").read_text(encoding="utf-8")
    routes = {
        f"`{method.upper()} {route}`"
        for path, text in generated.items()
        if path.suffix == ".json"
        for route, methods in json.loads(text)["paths"].items()
        for method in methods
    }
    assert {route for route in routes if route not in page} == set()


def test_every_error_that_a_route_raises_by_name_is_listed():
    listed = {(status, code) for status, codes, _ in ERROR_CODES for code in codes.split()}
    sources = (*DOCS.parent.glob("services/**/*.py"), *DOCS.parent.glob("libs/runtime/**/*.py"))
    raised = {
        (int(status), code)
        for file in sources
        if "console" not in file.parts
        for status, code in re.findall(r'HttpProblem\(\s*(\d+),\s*"(\w+)"', file.read_text())
    }
    only_on_pages = {(403, "sign_in_failed"), (422, "no_file")}
    assert raised - listed == only_on_pages


def test_the_clients_page_names_every_method():
    page = (DOCS / "reference/client.md").read_text(encoding="utf-8")
    methods = {name for name in dir(Client) if not name.startswith("_")} - {"close"}
    assert {name for name in methods if f"### {name}\n" not in page} == set()
