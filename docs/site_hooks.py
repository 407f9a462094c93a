"""What MkDocs does to a page beyond its defaults."""

import re

from mkdocs.structure.pages import Page


def on_page_markdown(markdown: str, page: Page, **_: object) -> str:
    """The site has no source files, so a link to one becomes its path in the repository."""
    to_root = re.escape("../" * (1 + page.file.src_uri.count("/")))
    return re.sub(rf"\[([^]]+)\]\({to_root}([^)#]+)[^)]*\)", _as_path, markdown)


def _as_path(link: re.Match[str]) -> str:
    text, path = link.groups()
    return f"`{path}`" if text.strip("`") in path else f"{text} (`{path}`)"
