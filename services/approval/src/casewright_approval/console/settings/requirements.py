"""Between policies.yaml and the answers in the forms for a policy and for a required document."""

from collections.abc import Iterator, Mapping
from datetime import date, timedelta
from typing import NamedTuple

from casewright_approval.console.settings.files import POLICIES, as_list, document
from casewright_contracts.languages import LANGUAGES, language_named
from casewright_contracts.values import Json
from casewright_intake.words import match_key, snake_case

OPERATORS = {
    "in": "is",
    "gt": "is more than, or after",
    "gte": "is at least",
    "lt": "is less than, or before",
    "lte": "is at most",
}
CHECKS = {
    "whose": "It must be the customer's own",
    "incident": "It must be about this case's incident",
    "expiry": "It must not have expired",
}
SPANS = ("max_age", "covers")
CONDITIONS_MAX = 50

_SPARE_CONDITIONS = 2


class BadAnswer(Exception):
    """Says what to mend in the form."""


class Condition(NamedTuple):
    field: str
    operator: str
    value: str
    """Alternatives are split by `;`."""


def policies_of(files: Mapping[str, str]) -> list[Json]:
    """One for each version, with every key in its usual spelling."""
    found = document(files, POLICIES)
    if isinstance(found, dict) and list(found) == ["policies"]:
        found = found["policies"]
    return [
        policy | {"required_documents": list(map(_keyed, as_list(policy["required_documents"])))}
        for policy in map(_keyed, as_list(found))
    ]


def conditions(entry: Json) -> Iterator[Condition]:
    for field, tests in (entry.get("when") or {}).items():
        for operator, value in (tests if isinstance(tests, dict) else {"in": tests}).items():
            yield Condition(snake_case(field), operator.casefold(), "; ".join(as_list(value)))


def document_answers(entry: Json, types: Mapping[str, str]) -> dict[str, str]:
    codes = {match_key(code): code for code in types}
    skipped = set(map(snake_case, as_list(entry.get("skip_checks"))))
    answers = {
        "name": entry.get("name", ""),
        **{f"name-{language_named(k)}": name for k, name in (entry.get("names") or {}).items()},
        "type": codes.get(match_key(entry.get("code", "")), ""),
        "description": entry.get("description") or "",
        "aliases": "\n".join(as_list(entry.get("aliases"))),
        "count": entry.get("count") or "1",
        **{key: entry.get(key) or "" for key in SPANS},
        **{f"check-{check}": "on" for check in CHECKS if check not in skipped},
    }
    for number, condition in enumerate(conditions(entry)):
        answers |= {f"{part}-{number}": text for part, text in condition._asdict().items()}
    return answers


def condition_rows(answers: Mapping[str, str]) -> range:
    used = [n + 1 for n in range(CONDITIONS_MAX) if answers.get(f"field-{n}")]
    return range(min(max(used, default=0) + _SPARE_CONDITIONS, CONDITIONS_MAX))


def edited_document(entry: Json, answers: Mapping[str, str], types: Mapping[str, str]) -> Json:
    """Keys that the form does not show stay. So does the code: files and rulings go by it."""
    if not (name := answers.get("name", "")):
        raise BadAnswer("Give the document a name.")
    code = answers.get("type") or snake_case(name).upper()
    if entry and answers.get("type", "") == document_answers(entry, types)["type"]:
        code = entry["code"]
    edited = entry | {
        "code": code,
        "name": name,
        "names": {each: text for each in LANGUAGES if (text := answers.get(f"name-{each}"))},
        "description": answers.get("description"),
        "aliases": _parts(answers.get("aliases", ""), "\n"),
        "when": _when(answers),
        "count": None if answers.get("count") == "1" else answers.get("count"),
        **{key: answers.get(key) for key in SPANS},
        "skip_checks": [check for check in CHECKS if f"check-{check}" not in answers],
    }
    if not entry and not edited["description"] and code not in types:
        raise BadAnswer("Describe the document in a sentence, so that it can be recognised.")
    return {key: value for key, value in edited.items() if value}


def policy_answers(policy: Json) -> dict[str, str]:
    plain = ("id", "version", "effective_from", "effective_to")
    regions = "; ".join(as_list(policy.get("regions")))
    return {key: policy.get(key) or "" for key in plain} | {"regions": regions}


def edited_policy(policy: Json, answers: Mapping[str, str]) -> Json:
    given = {key: answers.get(key) for key in policy_answers(policy)}
    edited = policy | given | {"regions": _parts(answers.get("regions", ""), ";")}
    return {key: value for key, value in edited.items() if value or key == "required_documents"}


def end_before(old: Json, new: Json) -> None:
    """Two versions that are in force on one day would send every case to a person."""
    is_successor = old["id"].casefold() == new.get("id", "").casefold() and (
        as_list(old.get("regions")) == as_list(new.get("regions"))
    )
    if is_successor and not old.get("effective_to"):
        try:
            last = date.fromisoformat(new.get("effective_from", "")) - timedelta(days=1)
        except (ValueError, OverflowError):
            raise BadAnswer("Give the first day of the new version, like 2027-01-31.") from None
        old["effective_to"] = last.isoformat()


def _when(answers: Mapping[str, str]) -> Json:
    when: dict[str, Json] = {}
    for number in range(CONDITIONS_MAX):
        field, operator, value = (answers.get(f"{p}-{number}", "") for p in Condition._fields)
        if not field:
            continue
        if not value:
            raise BadAnswer(f"The condition on “{field}” needs a value.")
        tests = when.setdefault(field, {})
        if operator in tests:
            raise BadAnswer(f"Two conditions test “{field}” alike. Put `;` between alternatives.")
        tests[operator] = _parts(value, ";") if operator == "in" and ";" in value else value
    return {field: tests["in"] if list(tests) == ["in"] else tests for field, tests in when.items()}


def _parts(text: str, separator: str) -> list[str]:
    return list(filter(None, map(str.strip, text.split(separator))))


def _keyed(entry: Json) -> Json:
    return {snake_case(key): value for key, value in entry.items()}
