"""The record as Markdown. Every value is escaped unless a filter has made it code."""

import re
from collections.abc import Iterable

from jinja2 import Environment, PackageLoader, StrictUndefined

from casewright_evaluation import wording
from casewright_evaluation.decision_records import autonomy_levels, questions
from casewright_evaluation.decision_records.record import AutonomyRecord

_ACTIVE = re.compile(r"[\\`*\[\]<>|~&#$]|(?<![^\W_])_|_(?![^\W_])")
_UNSEEN = re.compile(r"[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069]")
_NAME = re.compile(r"[\w./:-]+")


class _Markdown(str):
    """Needs no more escaping."""


def as_markdown(record: AutonomyRecord) -> str:
    pages = Environment(
        loader=PackageLoader(__package__, "."),
        undefined=StrictUndefined,
        finalize=_text,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    pages.filters |= {"code": _code, "codes": _codes, "share": _share}
    return pages.get_template("record.md.jinja").render(
        record=record,
        answers=record.answers,
        ladder=autonomy_levels,
        questions=questions,
        wording=wording,
    )


def _text(value: object) -> str:
    if isinstance(value, _Markdown):
        return value
    words = f"{value:g}" if isinstance(value, float) else " ".join(str(value).split())
    return _ACTIVE.sub(r"\\\g<0>", _UNSEEN.sub("\ufffd", words))


def _code(name: str) -> str:
    return _Markdown(f"`{name}`" if _NAME.fullmatch(name) else _text(name))


def _codes(names: Iterable[str]) -> str:
    return _Markdown(", ".join(map(_code, names)) or "none")


def _share(share: float) -> str:
    return f"{share * 100:g}%"
