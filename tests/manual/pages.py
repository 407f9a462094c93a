"""The manual's pages, and the links and commands in them."""

import re
import shlex
from collections import Counter
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from pathlib import Path

from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
DOCS = ROOT / "docs"
INDEX = DOCS / "README.md"
MANUAL = sorted(DOCS.rglob("*.md"))
BESIDE_TESTS = sorted(ROOT.glob("tests/*/README.md"))
PAGES = [ROOT / "README.md", ROOT / "CONTRIBUTING.md", *MANUAL, *BESIDE_TESTS]
SHELL = ("sh", "bash", "shell", "")
OURS = ("casewright", "./run")


def name_of(page):
    return page.relative_to(ROOT).as_posix()


@cache
def _tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text(encoding="utf-8"))


def _inline(page):
    return [child for token in _tokens(page) for child in token.children or ()]


def links(page):
    found = (token.attrGet("href") or token.attrGet("src") for token in _inline(page))
    return [link for link in found if link]


def code_spans(page):
    return [token.content for token in _inline(page) if token.type == "code_inline"]


def blocks(page, *languages):
    return [t.content for t in _tokens(page) if t.type == "fence" and t.info in languages]


def anchors(page):
    """As GitHub makes them of the headings."""
    tokens, seen = _tokens(page), Counter()
    for before, token in pairwise(tokens):
        if before.type == "heading_open":
            text = "".join(child.content for child in token.children)
            slug = re.sub(r"[^\w\- ]", "", text.lower()).replace(" ", "-")
            yield f"{slug}-{seen[slug]}" if seen[slug] else slug
            seen[slug] += 1


@dataclass(frozen=True)
class Command:
    program: str
    arguments: tuple[str, ...]
    redirect: tuple[str, ...] = ()

    def __str__(self):
        """Without our own name, which the pages spell in two ways."""
        return " ".join(self.arguments if self.program in OURS else (self.program, *self.arguments))


def commands_of(script):
    """Each simple command, also within a list, a subshell or `$(…)`."""
    for line in script.replace("\\\n", " ").splitlines():
        lexer = shlex.shlex(line, posix=True, punctuation_chars="();|&")
        lexer.whitespace_split = True
        words = []
        for word in [*lexer, ";"]:
            if word.strip("();|&"):
                words.append(word)
                continue
            while words and (words[0] in ("time", "do") or re.match(r"\w+=", words[0])):
                del words[0]
            if words:
                end = next((n for n, each in enumerate(words) if each in (">", ">>")), len(words))
                yield Command(words[0], tuple(words[1:end]), tuple(words[end:]))
            words = []


def shell_commands(page, start=None, ends=()):
    """Those from the heading `start`, or from the top, up to the next heading in `ends`."""
    commands, is_within = [], start is None
    for before, token in pairwise(_tokens(page)):
        if before.type == "heading_open" and token.content in (start, *ends):
            is_within = token.content == start
        if is_within and token.type == "fence" and token.info in SHELL:
            commands += commands_of(token.content)
    return commands
