"""The committed reference is the snapshot of our messages, routes and settings."""

import json

import pytest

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
