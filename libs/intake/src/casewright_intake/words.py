"""The many spellings of a name, of yes and no, and of nothing."""

import re
import unicodedata

from casewright_intake.text import quoted

WORDS_READ_MAX = 2000
"""In characters."""

_WORD = re.compile(r"[^\W_]+")
_APOSTROPHE = re.compile("['’]")
_CAMEL_JOINT = re.compile(r"(?<=[a-z0-9])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})")
_SEPARATORS = re.compile(r"[\W_]+")

_YES = "true t yes y 1 1.0 x on ✓ ✔ ☑ ✅ ja j wahr waar oui vrai si sí sì sim verdadero vero"
_YES += " verdadeiro tak ano evet да истина 是 有 真 はい 예"
_NO = "false f no n 0 0.0 off ☐ nein falsch nee onwaar nej nei non faux falso não nao nie ne"
_NO += " hayır нет ложь 否 无 無 没有 假 いいえ 아니요"
_BOOLEANS = dict.fromkeys(_YES.split(), True) | dict.fromkeys(_NO.split(), False)
_PROMISES = frozenset(
    {"tbc", "tba", "tbd", "tobeconfirmed", "tobeadvised", "pending", "awaited", "notknown"}
)
_NULLS = frozenset(
    {"", "-", "--", "---", "–", "—", "?", "??", "???", ".", "n/a", "n.a.", "na", "#n/a", "<na>"}
    | {"null", "(null)", "\\n", "none", "nil", "nan", "nat", "(blank)", "unknown", "tbd"}
    | {"k.a.", "未知", "0000-00-00", "0000-00-00 00:00:00"}
)


def fold(text: str) -> str:
    """Without letter case, full-width forms or outer spaces."""
    return unicodedata.normalize("NFKC", text).casefold().strip()


def snake_case(name: str) -> str:
    """`Due Date`, `due-date` and `dueDate` are all `due_date`."""
    spaced = _CAMEL_JOINT.sub(" ", unicodedata.normalize("NFKC", name))
    return _SEPARATORS.sub("_", spaced.lower()).strip("_")


def match_key(name: str) -> str:
    """Equal for two spellings of one name, even `duedate` and `Due Date`."""
    return _SEPARATORS.sub("", fold(name)) or fold(name)


def words_of(text: str) -> list[str]:
    """The words at the start of a text, in lower case."""
    return _WORD.findall(_APOSTROPHE.sub("", fold(text[:WORDS_READ_MAX])))


def is_null(text: str) -> bool:
    """Outside text columns, `N/A`, `#N/A`, `NULL`, `none`, `unknown`, `-` and `?` are blanks."""
    return fold(text) in _NULLS


def is_unfilled(text: str) -> bool:
    """Where a number, a date or a yes or no is wanted, a promise of one is none."""
    return is_null(text) or match_key(text) in _PROMISES


def parse_boolean(text: str) -> bool:
    """A yes is `true`, `yes`, `y`, `1`, `x`, `ja`, `oui`, `sí`, `是` or the like.

    A no is the opposite of one of these, and anything else is refused.
    """
    value = _BOOLEANS.get(fold(text).rstrip(".\ufe0f"))
    if value is None:
        raise ValueError(f"{quoted(text)} is neither yes nor no. Write true or false.")
    return value
