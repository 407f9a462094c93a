"""Text that others wrote: marked on its way to a model, bounded on its way back."""

import re

from casewright_contracts.values import clean_text

MARK = "| "

# Local servers read these as the end of a message, wherever they stand.
_TEMPLATE_TOKEN = re.compile(r"<(?=[|｜]|/?[A-Za-z_]+>)|\[(?=/?(?:INST|SYSTEM_PROMPT|TOOL_))")


def marked(text: str) -> str:
    """Every line from a case, a document or a tool starts with `| `, and the model is told that
    such lines are data. So there is no closing tag that the text could forge, and common
    chat-template tokens are made harmless. A model can still be misled: the real protection is the
    gate and the verifier."""
    lines = _TEMPLATE_TOKEN.sub("‹", clean_text(text)).splitlines() or [""]
    return "\n".join(MARK + line for line in lines)


def short_line(text: str, characters_max: int) -> str:
    printable = "".join(c if c.isprintable() else " " for c in text[: characters_max * 4])
    line = " ".join(printable.split())
    return line if len(line) <= characters_max else f"{line[: characters_max - 1]}…"
