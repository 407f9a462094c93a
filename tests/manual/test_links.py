"""What the manual points to exists."""

import json
import re
import subprocess
import sys
from urllib.parse import unquote, urlsplit

import pytest

from tests.manual import pages
from tests.manual.pages import DOCS, INDEX, MANUAL, PAGES, ROOT, name_of

pytestmark = pytest.mark.quick

# A page that names paths within another folder than the repository's.
BASES = {
    "architecture.md": "services/orchestrator/src/casewright_orchestrator",
    "guarantees.md": "services/orchestrator/src/casewright_orchestrator",
}
# The reader makes these.
NOT_OURS = ("examples/CODE/", "tests/test_expenses.py")


@pytest.mark.parametrize("page", [*PAGES, ROOT / "CHANGELOG.md"], ids=name_of)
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


def test_every_module_that_the_architecture_names_exists():
    sources = [file.as_posix() for file in ROOT.glob("*/*/src/**/*.py")]
    named = [span for span in pages.code_spans(DOCS / "architecture.md") if span.endswith(".py")]
    modules = [span for span in named if "tests/" not in span and "docs/" not in span]
    assert [each for each in modules if not any(s.endswith(f"/{each}") for s in sources)] == []


def test_the_index_lists_every_page():
    listed = {(DOCS / urlsplit(link).path).resolve() for link in pages.links(INDEX)}
    assert {page.resolve() for page in MANUAL if page != INDEX} - listed == set()


def test_every_page_that_the_code_names_exists():
    search = ["git", "grep", "-hoE", r"docs/[a-z/-]+\.md", "--", ".", ":!CHANGELOG.md"]
    named = set(subprocess.check_output(search, cwd=ROOT, text=True).split())
    assert {page for page in named if not (ROOT / page).exists()} == set()


@pytest.mark.slow
def test_the_site_builds_with_no_warning_and_its_search_has_every_page(tmp_path):
    build = [sys.executable, "-m", "mkdocs", "build", "--strict", "--site-dir", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True)
    index = json.loads((tmp_path / "search/search_index.json").read_text("utf-8"))
    assert len({each["location"].partition("#")[0] for each in index["docs"]}) == len(MANUAL)
