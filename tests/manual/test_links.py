"""What the manual points to exists."""

import re
from urllib.parse import unquote, urlsplit

import pytest

from tests.manual import pages
from tests.manual.pages import DOCS, INDEX, PAGES, ROOT, name_of

pytestmark = pytest.mark.quick

# A page that names paths within another folder than the repository's.
BASES = {
    "architecture.md": "services/orchestrator/src/casewright_orchestrator",
    "guarantees.md": "services/orchestrator/src/casewright_orchestrator",
}
# The reader makes these.
NOT_OURS = ("examples/CODE/", "tests/test_expenses.py")


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_every_relative_link_and_anchor_resolves(page):
    broken = []
    for link in map(urlsplit, pages.links(page)):
        target = page.parent / unquote(link.path) if link.path else page
        if link.scheme:
            continue
        if not target.exists() or (link.fragment and link.fragment not in pages.anchors(target)):
            broken.append(link.geturl())
    assert broken == []


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_every_path_of_the_repository_exists(page):
    bases = [ROOT, ROOT / BASES.get(page.name, "")]
    folders = {each.name for base in bases for each in base.iterdir() if each.is_dir()}
    # What a tool has left in this checkout is no part of the repository.
    folders = {name for name in folders if name == ".ci" or not name.startswith((".", "_"))}
    code = " ".join([*pages.code_spans(page), *pages.blocks(page, "sh")])
    named = re.findall(rf"(?<![\w/.-])(?:{'|'.join(map(re.escape, folders))})/[\w./-]*", code)
    ours = [path for path in named if not path.startswith(NOT_OURS)]
    assert [path for path in ours if not any((base / path).exists() for base in bases)] == []


def test_the_index_lists_every_page():
    listed = {(DOCS / urlsplit(link).path).resolve() for link in pages.links(INDEX)}
    assert {page.resolve() for page in PAGES if page != INDEX} - listed == set()
