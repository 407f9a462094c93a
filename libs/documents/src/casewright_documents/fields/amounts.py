"""Finds sums of money, and the one that a document asks for in the end."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence, Set
from decimal import Decimal
from itertools import combinations
from typing import NamedTuple

from casewright_contracts.documents import FieldValue
from casewright_documents.fields.labels import Label
from casewright_documents.fields.layout import PageLayout, Span
from casewright_documents.fields.vocabulary import words

CENTS = re.compile(
    r"(?<![\d/])(?<!\d[.,])(?P<whole>\d{1,3}(?:[,.']\d{3}){1,4}|\d{1,2}(?:,\d\d){1,3},\d{3}"
    r"|\d{1,3}(?: \d{3}){1,4}(?=,|\.\d\d ?(?:€|eur))|\d{1,12}|(?<![a-z.]))"
    r"(?:[.,]|(?<=\d)[.,] |(?<=\d) \.)(?P<cents>\d\d)(?![\d/]|[.,]\d| ?%)"
)
_SIGN = r"(?:[$£€¥₹元]|\b(?:rm|rs|usd|eur|euros?|gbp|chf|cny|rmb|inr)(?![a-z]))"
_WHOLE = re.compile(
    rf"(?P<before>{_SIGN}\.? ?)?(?P<whole>\d{{1,3}}(?:(?P<mark>[,.' ])\d{{3}}){{1,4}}|\d{{1,9}})"
    rf"(?P<after>[,.]-| ?{_SIGN})?\.?$"
)
_SPLIT_CENTS = re.compile(r"(?:rm|[$£€])? ?(?P<whole>\d{1,4})[ :-](?P<cents>\d\d)$")
_PERCENT = re.compile(r"\d{1,2}(?:[.,]\d{1,3})? ?%")
_TOTALS = {"to_pay": 4.0, "total_with_tax": 3.0, "total": 2.0, "amount": 1.0}
_PARTS = ("subtotal", "tax", "rounding", "tendered", "change", "card", "charge", "discount")
_ROUNDING_MAX = Decimal("0.05")
_ENTRIES_MAX = 40


class Amount(NamedTuple):
    value: Decimal
    span: Span


def _amount(sheet: PageLayout, match: re.Match[str]) -> Amount:
    whole = re.sub(r"\D", "", match["whole"]) or "0"
    value = Decimal(f"{whole}.{match.groupdict().get('cents', '00')}")
    minus = re.search(r"(?<![-\w])-[$£€]?$", sheet.plain[max(match.start() - 3, 0) : match.start()])
    return Amount(-value if minus and value else value, match.span())


def amounts_in(sheet: PageLayout, start: int, end: int) -> list[Amount]:
    """The sums with cents in a stretch of one row. Failing those, a whole sum that ends it."""
    end = sheet.trimmed(start, min(end, start + 200))[1]
    end -= len(sheet.plain[start:end]) - len(sheet.plain[start:end].rstrip(" |*"))
    if found := [_amount(sheet, match) for match in CENTS.finditer(sheet.plain, start, end)]:
        return found
    digit = re.search(rf"(?:{_SIGN}\.? ?)?\d", sheet.plain[start:end])
    if not digit:
        return []
    start += digit.start()
    if sheet.scanned and (split := _SPLIT_CENTS.match(sheet.plain, start, end)):
        return [_amount(sheet, split)]
    if not (whole := _WHOLE.match(sheet.plain, start, end)):
        return []
    signed = whole["before"] or whole["after"]
    # Beside sums with cents, a whole number is a count, or a scan has lost its decimal point.
    if CENTS.search(sheet.plain[max(start - 400, 0) : end + 400]):
        sure = not sheet.scanned and (signed or whole["mark"] == ",")
    else:
        sure = signed or whole["mark"] or not sheet.scanned
    return [_amount(sheet, whole)] if sure else []


class LabelledAmount(NamedTuple):
    """A label's sum."""

    sheet: PageLayout
    label: Label
    amount: Amount
    plain: bool
    """Whether it is the only sum there, and no unknown word qualifies the label."""


def _unknown(text: str, *, with_tax: bool = False) -> bool:
    known = words("money", "taxes") if with_tax else words("money")
    return any(word not in known for word in re.findall(r"[a-z]{2,}|[^\W\d_a-z]", text))


def entry_of(sheet: PageLayout, label: Label, *, first: bool = False) -> LabelledAmount | None:
    row = sheet.row_at(label.start)
    start, end = sheet.value_start(label), min(row.end, label.end + 200)
    for other in sheet.labels_in(start, end):
        # The words of "Total incl. 6% GST" do not end it, and the next cell's label does.
        if other.start >= sheet.cell_at(label.end - 1)[1] or CENTS.search(
            sheet.plain, start, other.start
        ):
            end = other.start
            break
    found = amounts_in(sheet, start, end) if start < end else []
    between = sheet.plain[start : found[0].span[0] if found else end]
    if not found and not re.search(r"\d", _PERCENT.sub("", between)):
        found = _under(sheet, label)
    if not found:
        return None
    values = [each.value for each in found]
    adds_up = len(set(values)) == 1 or sum(values[:-1]) == values[-1]
    lead = sheet.plain[max(sheet.cell_at(label.start)[0], label.start - 30) : label.start]
    with_tax = not label.keys.isdisjoint(("total_with_tax", "to_pay"))
    qualified = _unknown(between, with_tax=with_tax) or (not sheet.opens(label) and _unknown(lead))
    return LabelledAmount(
        sheet, label, found[0 if first else -1], (first or adds_up) and not qualified
    )


def _under(sheet: PageLayout, label: Label) -> list[Amount]:
    """The sum under a label, unless the label heads a column of sums or that sum has its own."""
    cells = list(sheet.below(label))
    if not cells or not sheet.is_heading(label) or "amount" in label.keys:
        return []
    lower = sheet.row_at(cells[0][0])
    if any(not each.keys.isdisjoint((*_TOTALS, *_PARTS)) for each in lower.labels):
        return []
    if (
        any("column" in each.keys for each in sheet.row_at(label.start).labels[:30])
        and "total" in label.keys
    ):
        return []
    if "total" in label.keys and len(cells) > 1 and amounts_in(sheet, *cells[1]):
        return []
    return [] if _unknown(sheet.plain[slice(*cells[0])]) else amounts_in(sheet, *cells[0])[:1]


def _field(entry: LabelledAmount) -> FieldValue:
    return entry.sheet.quote(str(entry.amount.value), entry.amount.span, entry.label)


def read_labelled_sum(sheets: Sequence[PageLayout], keys: Sequence[str]) -> FieldValue | None:
    """The sum of the first of these labels to have one. A year's sum may follow it in its row."""
    for key in keys:
        found = (entry_of(s, label, first=True) for s in sheets for label in s.labelled(key))
        entries = [entry for entry in found if entry and entry.plain]
        if entries:
            return _field(entries[0]) if len({e.amount.value for e in entries}) == 1 else None
    return None


def _entries(sheets: Sequence[PageLayout]) -> Iterator[LabelledAmount]:
    totalled = False
    for sheet in sheets:
        summary_from = None
        for label in sheet.labelled("tax_summary", *_TOTALS, *_PARTS):
            row = sheet.row_at(label.start).number
            if "tax_summary" in label.keys:
                summary_from = row
            elif entry := entry_of(sheet, label):
                # The table of taxes under a till receipt has totals of its own.
                in_summary = summary_from is not None and row - summary_from < 7
                if (
                    label.keys & {"total", "amount"}
                    and in_summary
                    and (totalled or not entry.plain)
                ):
                    continue
                totalled |= "amount" not in label.keys and not label.keys.isdisjoint(_TOTALS)
                yield entry


class _Bill:
    """Weighs each sum that is called a total by its label, and by the arithmetic around it."""

    def __init__(self, entries: Sequence[LabelledAmount]) -> None:
        self.totals = [e for e in entries if e.amount.value and e.label.keys & _TOTALS.keys()]
        # In "Total includes VAT 1.42" the sum is the tax.
        largest = max(
            (
                e.amount.value
                for e in entries
                if "tendered" not in e.label.keys and "change" not in e.label.keys
            ),
            default=0,
        )
        self.totals = [
            e
            for e in self.totals
            if "total_with_tax" not in e.label.keys or e.amount.value * 4 > largest
        ]
        self.parts: dict[str, list[Decimal]] = defaultdict(list)
        for entry in entries:
            for key in entry.label.keys:
                self.parts[key].append(abs(entry.amount.value))
        self.sums = {e.amount.value for e in self.totals} | set(self.parts["subtotal"])
        extras = [v for v in (*self.parts["tax"][:5], *self.parts["charge"][:3]) if v]
        self.extras = {sum(some) for size in (1, 2, 3) for some in combinations(extras, size)}
        changes = self.parts["change"][:2] or [Decimal(0)]
        self.paid = {cash - change for cash in self.parts["tendered"][:3] for change in changes}
        self.roundings = {value for value in self.parts["rounding"][:2] if 0 < value < 1}

    def support(self, value: Decimal) -> float:
        """How well the other sums bear this one out."""
        paid = 0.0
        if value in self.paid:
            paid = 3.5 if self.parts["change"] else 1.0
        elif value in self.parts["card"]:
            paid = 2.0
        added = self._adds_up(value, self.sums)
        reduced = any(value + less in self.sums for less in self.parts["discount"] if less)
        return paid + 1.5 * (added or reduced) + 3.0 * self._rounded(value)

    def _adds_up(self, value: Decimal, sums: Set[Decimal]) -> bool:
        """Whether it is one of these sums with taxes and charges, and perhaps rounded."""
        offs = {Decimal(0), *self.roundings, *(-each for each in self.roundings)}
        return any(value - extra + off in sums for extra in self.extras for off in offs)

    def _rounded(self, value: Decimal) -> bool:
        near = {abs(other - value) for other in self.sums if other % _ROUNDING_MAX}
        return not value % _ROUNDING_MAX and bool(near & self.roundings)

    def scores(self) -> dict[Decimal, float]:
        labels: dict[Decimal, list[float]] = defaultdict(list)
        for entry in self.totals:
            labels[entry.amount.value].append(_weight(entry))
        scores = {}
        for value, weights in labels.items():
            scores[value] = max(weights) + 0.5 * (len(weights) > 1) + self.support(value)
            if any(self._adds_up(other, {value}) for other in labels if other > value):
                scores[value] -= 1.5
        return scores


def _weight(entry: LabelledAmount) -> float:
    weight = max(_TOTALS.get(key, 0) for key in entry.label.keys)
    return weight if entry.plain else weight / 2 - 0.5


def _printed(sheets: Sequence[PageLayout], value: Decimal) -> FieldValue | None:
    for sheet in sheets:
        for match in reversed(list(CENTS.finditer(sheet.plain))):
            if _amount(sheet, match).value == value:
                return sheet.quote(str(value), match.span())
    return None


def _by_arithmetic(sheets: Sequence[PageLayout], bill: _Bill) -> FieldValue | None:
    """With no legible total: what was paid, if the page prints that sum and bears it out."""
    paid = {v for v in (*bill.paid, *bill.parts["card"]) if v > 0}
    likely = [v for v in paid if bill.support(v) + 1.5 * (v in bill.sums) >= 3.5]
    if not likely and not bill.totals and not bill.parts["change"]:
        likely = [value for value in paid if bill.parts["subtotal"][-1:] == [value]]
    if len(likely) == 1 and (not bill.parts["change"] or any(bill.parts["change"]) or bill.sums):
        return _printed(sheets, likely[0])
    return None


def _by_size(sheets: Sequence[PageLayout], bill: _Bill) -> FieldValue | None:
    """A total in unknown words, such as "Approx. total", if it comes last and no sum is larger."""
    if not bill.totals or bill.parts["subtotal"][-1:] == [bill.totals[-1].amount.value]:
        return None
    last = bill.totals[-1]
    sums = {_amount(s, match).value for s in sheets for match in CENTS.finditer(s.plain)}
    row = last.sheet.row_at(last.label.start)
    before_tax = any("subtotal" in label.keys for label in row.labels)
    others = sums - set(bill.parts["tendered"]) - set(bill.parts["change"])
    is_largest = last.amount.value >= max(others, default=0)
    on_its_row = last.amount.span[0] < row.end
    return _field(last) if is_largest and on_its_row and not before_tax else None


def _best(bill: _Bill, scores: dict[Decimal, float]) -> Decimal | None:
    top = max(scores.values())
    tied = [value for value, score in scores.items() if top - score < 0.5]
    if len(tied) == 1:
        return tied[0]
    # Of sums with equal claims, such as the totals of sections, only the last can be final.
    entries = [entry for entry in bill.totals if entry.amount.value in tied]
    last = entries[-1].amount.value
    is_rounded = max(tied) - last < _ROUNDING_MAX and not last % _ROUNDING_MAX
    on_one_page = entries[0].sheet is entries[-1].sheet
    return last if on_one_page and (last == max(tied) or is_rounded) else None


def read_total(sheets: Sequence[PageLayout]) -> FieldValue | None:
    """The final sum to pay."""
    bill = _Bill(list(_entries(sheets))[-_ENTRIES_MAX:])
    scores = bill.scores()
    if max(scores.values(), default=0) < _TOTALS["total"]:
        return _by_arithmetic(sheets, bill) or _by_size(sheets, bill)
    best = _best(bill, scores)
    if best is None:
        return None
    if bill.parts["change"] and best not in bill.paid and (paid := _by_arithmetic(sheets, bill)):
        if abs(Decimal(str(paid.value)) - best) < _ROUNDING_MAX:
            return paid
        if not bill.support(best):
            return paid if scores[best] < _TOTALS["to_pay"] else None
    # A sum that the till then rounds is not the final one.
    if best % _ROUNDING_MAX and best not in bill.paid:
        offs = (off for each in bill.roundings if each < _ROUNDING_MAX for off in (each, -each))
        if rounded := [best + off for off in offs if not (best + off) % _ROUNDING_MAX]:
            return _printed(sheets, rounded[0])
        last = bill.totals[-1]
        if abs(last.amount.value - best) < _ROUNDING_MAX and not last.amount.value % _ROUNDING_MAX:
            return _field(last)
    return _field(max((e for e in bill.totals if e.amount.value == best), key=_weight))
