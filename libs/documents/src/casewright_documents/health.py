"""Whether a text tells of a person's health: a diagnosis, an injury or a treatment."""

import re
import tomllib
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from importlib.resources import files
from itertools import combinations

NEAR_CHARACTERS = 300
COMMON_WORDS_MIN = 3
CHINESE_CHARACTERS_MIN = 15

_SMALL_WORDS = (
    r"(?:(?:of|to|in|on|the|an?|my|his|her|left|right|both|two|three|is|was|still"
    r"|am|im|de[rsn]?|mein\w*|link\w+|recht\w+|ist|du|la|le|l|au|aux|gauche|droite?"
    r"|del|el|en|mi|su|izquierd[oa]|derech[oa]) ){0,4}"
)
_OF_PEOPLE = ("anatomy", "patient", "carer")
_CHINESE = "[\u3400-\u9fff]"
_CLAUSE_END = re.compile(r"[.,;:!?\n。]| (?:but|and|aber|und|mais|et|pero|y) ")


@cache
def _patterns() -> dict[str, re.Pattern[str]]:
    lists = tomllib.loads(files(__package__).joinpath("health.toml").read_text("utf-8"))
    chinese = {
        name: lists.pop(name).replace("\\\n", "") for name in ("chinese", "denied_in_chinese")
    }
    words = {
        name: "(?:{})".format(each if isinstance(each, str) else "|".join(each))
        .replace("~", r"\w*")
        .replace("_", _SMALL_WORDS)
        for name, each in lists.items()
    }
    harm, body = words.pop("harm"), f"(?:{words.pop('body')}|{words['anatomy']})"
    words["harmed"] = f"(?:{harm} {_SMALL_WORDS}{body}|{body} {_SMALL_WORDS}{harm})"
    answer = rf"[ :?-]*[:?][ \n]*{words.pop('denied_after')}(?!\w)(?! \w)| ?\?"
    whole = {name: rf"\b{each}(?:(?<!\w)|(?!\w))" for name, each in words.items()}
    return {k: re.compile(v) for k, v in (whole | chinese | {"denied_after": answer}).items()}


def _folded(text: str) -> str:
    letters = unicodedata.normalize("NFKD", text.casefold())
    letters = re.sub("[\u0300-\u036f]", "", letters)
    letters = re.sub(r"(?:[^\S\n]|['\u2019_])+", " ", letters)
    return re.sub(f"(?<={_CHINESE}) (?={_CHINESE})", "", re.sub(r" ?\n\s*", "\n", letters))


def _asserted(name: str, text: str) -> Iterator[int]:
    """Where the words of one list stand without being denied, supposed or asked about."""
    patterns = _patterns()
    for found in patterns[name].finditer(text.replace("\n", " ")):
        clause = _CLAUSE_END.split(text[max(0, found.start() - 40) : found.start()])[-1]
        if name == "chinese":
            denied = patterns["denied_in_chinese"].search(clause[-6:]) or re.match(
                r"\w{0,4} ?: ?[无否0]", text[found.end() : found.end() + 9]
            )
        else:
            denied = patterns["denied_before"].search(" ".join([*clause.split()[-4:], found[0]]))
        if not (denied or patterns["denied_after"].match(text, found.end())):
            yield found.start()


@lru_cache(maxsize=1024)
def tells_of_health(text: str) -> bool:
    """In English, German, French, Spanish or Chinese. To name a doctor is not enough."""
    folded = _folded(text)
    if any(True for name in ("plain", "harmed", "chinese") for _ in _asserted(name, folded)):
        return True
    places = {name: list(_asserted(name, folded)) for name in _OF_PEOPLE}
    if not any(places.values()):
        return False
    places |= {name: list(_asserted(name, folded)) for name in ("diagnosis", "treatment")}
    ordered = sorted((at, name) for name, found in places.items() for at in found)
    return any(
        one != other
        and later - at <= NEAR_CHARACTERS
        and (one in _OF_PEOPLE or other in _OF_PEOPLE)
        for start in range(len(ordered))
        for (at, one), (later, other) in combinations(ordered[start : start + 3], 2)
    )


def is_understood(text: str) -> bool:
    """Whether it is running text in one of those languages, and not a blur or another language."""
    folded = _folded(text)
    return (
        len(set(_patterns()["common"].findall(folded))) >= COMMON_WORDS_MIN
        or len(re.findall(_CHINESE, folded)) >= CHINESE_CHARACTERS_MIN
    )
