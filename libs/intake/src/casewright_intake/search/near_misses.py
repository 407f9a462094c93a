"""Signs that a passage on the right subject does not answer the question. English only."""

import re

_PERIOD = r"(?:second|minute|hour|day|night|week|fortnight|month|year)s?\b"
_COUNT = r"\d|\b(?:one|two|three|four|five|six|seven|eight|nine|ten)\b"
_AMOUNT = rf"\d(?![\d\s-]*(?:to \d+ )?(?:working |business )?{_PERIOD})"

# What a question asks for, and what its answer must then hold.
_KINDS = (
    (
        r"\bhow much\b(?! (?:time|longer|notice))|\b(?:costs?|prices?|rates?|pricing)\b",
        rf"[$€£¥%]|\b(?:free|costs?|prices?|charges?|fees?|we pay|percent)\b|{_AMOUNT}",
    ),
    (
        rf"\bhow (?:long|soon|quickly|fast|many (?:\w+ )?{_PERIOD})",
        rf"{_PERIOD}|{_COUNT}|\b(?:lifetime|for life|never|until|instantly|at once|any ?time)\b",
    ),
)
_HOME = r"\b(?:(?:domestic|national|local)(?:ally|ly)?|nationwide|(?:in|main)land)\b"
_ABROAD = r"\b(?:international(?:ly)?|abroad|overseas|worldwide|foreign|outside the|other countr)"


def is_near_miss(question: str, article: str, passage: str) -> bool:
    asked, said = question.casefold(), passage.casefold()
    for kind, answer in _KINDS:
        if re.search(kind, asked) and not re.search(answer, said):
            return True
    scope = f"{article.casefold()} {said}"
    return any(
        re.search(one, asked)
        and re.search(other, scope)
        and not (re.search(other, asked) or re.search(one, scope))
        for one, other in ((_HOME, _ABROAD), (_ABROAD, _HOME))
    )
