"""The forms of a shop's order ids, and the keys by which an order is found."""

import re
from collections import Counter
from collections.abc import Collection

from casewright_contracts.values import Frozen
from casewright_intake.ids import id_key as id_key

SHAPES_MAX = 50
NUMBER_LENGTH_MIN = 3
ANY = "*"


class Shape(Frozen):
    pattern: str
    """An id's key, with 9 for a digit and `ANY` for a letter or a digit."""
    number_lengths: tuple[int, ...] = ()
    """Of the numbers that may stand for such an id."""

    def fits(self, key: str) -> bool:
        masked = _masked(key)
        return len(masked) == len(self.pattern) and all(
            ours in (ANY, theirs) for ours, theirs in zip(self.pattern, masked, strict=True)
        )

    def nearly_fits(self, key: str) -> bool:
        """With the right letters, and a digit or two too few or too many."""
        prefix = self.pattern.rstrip("9")
        is_close = abs(len(key) - len(self.pattern)) <= 2 and len(key) >= len(prefix) + 3
        return len(prefix) > 1 and is_close and _masked(key).rstrip("9") == prefix


def number_key(digits: str) -> str:
    return f"number:{digits.lstrip('0')}"


def lookup_keys(order_id: str) -> tuple[str, ...]:
    return (id_key(order_id), *sorted(set(map(number_key, _numbers(order_id)))))


def shapes_of(order_ids: Collection[str]) -> list[Shape]:
    masks = {each: _masked(id_key(each)) for each in order_ids}
    counts = Counter(masks.values())
    lengths: dict[str, set[int]] = {}
    for order_id, mask in masks.items():
        is_random = counts[mask] == 1 and re.search(r"9[^9]", mask)
        pattern = _loose(order_id) if is_random or len(counts) > SHAPES_MAX else mask
        lengths.setdefault(pattern, set()).update(map(len, _numbers(order_id)))
    if len(lengths) > SHAPES_MAX:
        numbers = set().union(*lengths.values())
        lengths = {ANY * len(pattern): numbers for pattern in lengths}
    return [Shape(pattern=p, number_lengths=tuple(sorted(n))) for p, n in sorted(lengths.items())]


def _masked(key: str) -> str:
    return re.sub(r"\d", "9", key)


def _loose(order_id: str) -> str:
    prefix = re.match(r"[^\W\d_]+(?=[\W_])", order_id)
    return id_key(prefix[0] if prefix else "").ljust(len(id_key(order_id)), ANY)


def _numbers(order_id: str) -> set[str]:
    """What is left of an id without its letters: all its digits, or the last group of them."""
    found = re.fullmatch(r"\D*(\d[\d\W_]*)[^\W\d]?", order_id)
    groups = re.findall(r"\d+", found[1]) if found else [""]
    numbers = {"".join(groups), groups[-1], groups[-1].lstrip("0")}
    return {each for each in numbers if len(each) >= NUMBER_LENGTH_MIN}
