"""Which column of a table is which field, and which ones a person must be asked about."""

import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import Literal

from casewright_claims.tools.importer import statuses
from casewright_claims.tools.importer.columns import case_columns, case_fields
from casewright_claims.tools.importer.folder import EXPECTS, named_file, other_tables
from casewright_claims.tools.importer.received import ReceivedLists
from casewright_claims.tools.importer.settings import Settings
from casewright_claims.types.text import bare, listing, one_line
from casewright_contracts.errors import BadInput, Problem
from casewright_contracts.imports import ColumnUse, StatusUse, TableUse
from casewright_intake.table_parsing.headers import HeaderFinder, as_yaml
from casewright_intake.tables import Table, open_table
from casewright_intake.text import quoted
from casewright_intake.words import match_key, snake_case

TABLES_MAX = 10
STATUSES_SHOWN_MAX = 60

_SAMPLES = 3
_SAMPLE_CHARS_MAX = 80
_CELLS_JUDGED = 200
_ADDRESS = re.compile(r"[^@\s]+@[^@\s]+\.\w+")
_CLUES = {
    "status": {"status", "state", "stage", "outcome", "progress"},
    "claimant": {"name", "surname", "claimant", "customer", "client", "policyholder"},
    "insured_ref": {"registration", "reg", "plate", "vin", "vrn"},
    "received_documents": {"documents", "docs", "paperwork", "attachments"},
}
_NOT_NAMES = {"id", "no", "number", "ref", "date", "email", "phone", "age", "type", "address"}
_POLICY_HEADERS = ("product", "policy type", "product type", "claim type", "line of business")
_MAYBE_POLICY_HEADERS = ("policy", "cover", "type", "scheme", "policy name", "product name")


def find_table(files: Mapping[str, bytes], settings: Settings) -> Table | None:
    """The file named `cases`, or else the one table that has the columns of cases."""
    wanted = case_columns(settings)
    named = named_file(files, "cases")
    names = [named] if named else other_tables(files)
    if len(names) > TABLES_MAX:
        raise _several(names)
    # Whether a column must name the policy is only known from the table.
    columns = [replace(c, required=False) if c.name == "policy_id" else c for c in wanted.columns]
    tables, refusals = [], list[Problem]()
    for name in names:
        try:
            tables.append(open_table(name, files[name], columns, wanted.layout))
        except BadInput as bad:
            refusals += bad.problems
    # A file that cannot be read may be today's export, and the other an old one.
    if refusals:
        raise BadInput(*refusals)
    found = {table.name: Matching(table, settings).positions for table in tables}
    fitting = [name for name in names if {"case_id", "incident_date"} <= set(found[name])]
    if len(fitting) > 1:
        raise _several(fitting)
    return max(tables, key=lambda t: (t.name in fitting, len(found[t.name])), default=None)


def no_table() -> BadInput:
    return BadInput(Problem(file="cases.csv", message=f"the folder has no such file: {EXPECTS}."))


def _several(names: list[str]) -> BadInput:
    message = (
        f"{listing(names)} could each be the table of cases."
        " Keep only one, or name it `cases`, as in cases.xlsx."
    )
    return BadInput(Problem(file=names[0], message=message))


class Matching:
    def __init__(self, table: Table, settings: Settings) -> None:
        self.table = table
        self._settings = settings
        self._headers = table.header.cells
        wanted = case_columns(settings)
        self.by_field, self.layout, self.kinds = wanted.by_field, wanted.layout, wanted.kinds
        self._not_ours = set(
            map(match_key, (*self.layout.other_columns, *self.layout.ignored_columns))
        )
        self.only_policy: str | None = None
        """For the new cases of a table that names no policy."""
        self._unclear_policy: int | None = None
        self.positions = self._positions()
        if self._is_open("policy_id"):
            self._find_policy()

    @property
    def finder(self) -> HeaderFinder:
        return HeaderFinder(self.table.name, list(self.by_field.values()), self.layout)

    def has_default(self, field: str) -> bool:
        return snake_case(self.by_field[field].name) in self.layout.defaults

    @cached_property
    def doubts(self) -> dict[str, int]:
        """The fields that have no column, each with the position of one that may be it."""
        found = {} if self._unclear_policy is None else {"policy_id": self._unclear_policy}
        fields = ["claimant_email", *_CLUES, *self._settings.policies.kinds]
        for field in filter(self._is_open, fields):
            free = (each for each in self._free() if each not in found.values())
            if (position := next((p for p in free if self._may_be(field, p)), None)) is not None:
                found.setdefault(field, position)
        return found

    def refuse_doubts(self) -> None:
        """Taken for something else, such a column would lead to wrong letters."""
        if not self.doubts or self.finder.missing(self.table.header):
            return
        headers = {self.by_field[f].name: self._headers[p] for f, p in self.doubts.items()}
        questions = listing(f"{quoted(header)} is {field}" for field, header in headers.items())
        lines = [
            f"it is not clear whether {questions}.",
            f"If so, put this in {self.layout.file}:",
            "columns:",
            *(f"  {field}: {as_yaml(header)}" for field, header in headers.items()),
            "If not, put this there:",
            "other_columns:",
            *(f"  - {as_yaml(header)}" for header in headers.values()),
        ]
        line = self.table.header.line
        raise BadInput(Problem(file=self.table.name, line=line, message="\n".join(lines)))

    def use(self, *, with_guesses: bool = False) -> TableUse:
        guessed = self._guesses() if with_guesses else {}
        fields = {position: field for field, position in (guessed | self.positions).items()}
        others = {p: name for name, p in self.finder.others(self._headers, set(fields)).items()}
        columns = [
            ColumnUse(
                header=header,
                field=fields.get(position) or others.get(position),
                how=self._how(header, fields.get(position)),
                samples=tuple(one_line(cell)[:_SAMPLE_CHARS_MAX] for cell in samples),
            )
            for position, header in enumerate(self._headers)
            if (samples := self._distinct(position)[:_SAMPLES]) or header
        ]
        status = (guessed | self.positions).get("status")
        counts = Counter(() if status is None else filter(bare, self.table.cells(status)))
        own = self._settings.statuses
        return TableUse(
            file=self.table.name,
            sheet=self.table.grid.sheet,
            rows=len(self.table.records),
            columns=tuple(columns),
            statuses=tuple(
                StatusUse(status=text, closed=statuses.is_closed(text, own), cases=count)
                for text, count in counts.most_common(STATUSES_SHOWN_MAX)
            ),
            fields=case_fields(self._settings),
        )

    def _positions(self) -> dict[str, int]:
        found = self.finder.positions(self._headers)
        return {f: found[c.name][0] for f, c in self.by_field.items() if c.name in found}

    def _is_open(self, field: str) -> bool:
        """Also if the header that it is mapped to has gone: the export may have renamed it."""
        return field not in self.positions and not self.has_default(field)

    def _free(self) -> list[int]:
        spoken_for = self._not_ours | set(map(match_key, self.layout.columns.values()))
        return [
            position
            for position, header in enumerate(self._headers)
            if header
            and position not in self.positions.values()
            and match_key(header) not in spoken_for
        ]

    def _distinct(self, position: int) -> list[str]:
        return list(islice(dict.fromkeys(filter(None, self.table.cells(position))), _CELLS_JUDGED))

    def _find_policy(self) -> None:
        """By its values, since `Policy` and `Cover` as often hold something else."""
        column, policies = self.by_field["policy_id"], self._settings.policies.by_id
        free = {match_key(self._headers[position]): position for position in self._free()}
        for header in (*_POLICY_HEADERS, *_MAYBE_POLICY_HEADERS):
            if (position := free.get(match_key(header))) is None:
                continue
            if any(cell.casefold() in policies for cell in self._distinct(position)):
                self.by_field["policy_id"] = replace(column, aliases=(header,))
                self.positions, self._unclear_policy = self._positions(), None
                return
            if header in _POLICY_HEADERS and len(self._distinct(position)) > 1:
                self._unclear_policy = position
        if len(policies) == 1:
            self.by_field["policy_id"] = replace(column, required=False)
            self.only_policy = next(iter(policies.values())).versions[0].id

    def _may_be(self, field: str, position: int) -> bool:
        words = set(snake_case(self._headers[position]).split("_"))
        if field == "claimant_email":
            return any(map(_ADDRESS.fullmatch, self._distinct(position)))
        has_clue = bool(words & _CLUES.get(field, set()))
        if field == "status":
            cells, own = self._distinct(position), self._settings.statuses
            says_closed = "closed" in map(bare, cells)
            return says_closed or (has_clue and any(statuses.is_known(c, own) for c in cells))
        if field == "received_documents":
            lists = ReceivedLists(self._settings.policies.spellings)
            names = (name for cell in self._distinct(position) for name in lists.split(cell))
            return has_clue or not all(map(lists.is_unknown, names))
        if field == "claimant":
            return (has_clue or words == {"insured"}) and not words & _NOT_NAMES
        if field == "insured_ref":
            return has_clue and "date" not in words
        return set(field.split("_")) <= words

    def _guesses(self) -> dict[str, int]:
        fields = {column.name: field for field, column in self.by_field.items()}
        likely = {
            fields[name]: self._headers.index(header)
            for name, header in self.finder.guesses(self.table.header).items()
            if header in self._headers and not (fields[name] == "policy_id" and self.only_policy)
        }
        return {f: p for f, p in self.doubts.items() if p not in likely.values()} | likely

    def _how(
        self, header: str, field: str | None
    ) -> Literal["named", "usual", "guessed", "other", "new"]:
        key = match_key(header)
        is_mapped = key in map(match_key, self.layout.columns.values())
        if field is None:
            return "other" if key in self._not_ours or is_mapped or not header else "new"
        if field not in self.positions:
            return "guessed"
        return "named" if is_mapped or key == match_key(field) else "usual"
