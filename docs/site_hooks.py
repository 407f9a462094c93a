"""What MkDocs does to a page beyond its defaults."""

import re


def on_page_markdown(markdown: str, **_: object) -> str:
    """The site has no source files, so a link to one becomes its path in the repository."""
    return re.sub(r"\[([^]]+)\]\(\.\./([^)#]+)[^)]*\)", _as_path, markdown)


def _as_path(link: re.Match[str]) -> str:
    text, path = link.groups()
    return f"`{path}`" if text.strip("`") in path else f"{text} (`{path}`)"
