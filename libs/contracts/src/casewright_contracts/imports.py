"""What an import changes, and the settings that a desk keeps between imports."""

from datetime import datetime
from typing import Literal

from pydantic import Field

from casewright_contracts.languages import ENGLISH, Language
from casewright_contracts.values import Frozen


class ColumnUse(Frozen):
    header: str
    field: str | None = Field(description="What it is taken as. Null: it is not used.")
    how: Literal["named", "usual", "guessed", "other", "new"] = Field(
        description="`named`: by its own name or the mapping. `usual`: by a usual header. "
        "`guessed`: only suggested. `other`: kept under its own name, as the settings say. "
        "`new`: the same, but the settings do not mention it."
    )
    samples: tuple[str, ...] = ()
    reading: str = Field(default="", description="How a date or a number in it is read.")


class StatusUse(Frozen):
    status: str
    closed: bool | None = Field(description="Null: it could be either.")
    cases: int


class ImportField(Frozen):
    name: str
    label: str
    required: bool = False
    tested: bool = Field(default=False, description="A condition of a policy tests it.")


class TableUse(Frozen):
    """How a table of cases is taken."""

    file: str
    sheet: str | None = None
    rows: int
    columns: tuple[ColumnUse, ...]
    statuses: tuple[StatusUse, ...] = ()
    fields: tuple[ImportField, ...] = Field(
        default=(), description="What a column can be taken as."
    )
    notes: tuple[str, ...] = ()


class Outline(Frozen):
    """A first look at a table, before its cells are checked."""

    table: TableUse
    dates: Literal["dmy", "mdy"] | None = Field(description="The order that its dates show.")
    policies: tuple[str, ...]
    policy_field: str = Field(description="The field in which a case names one of `policies`.")
    settings: dict[str, str] = Field(description="The files that it was read with.")


class CaseChange(Frozen):
    case_id: str
    version: int
    change: Literal["new", "changed", "closed"]
    details: tuple[str, ...] = ()


class Unmatched(Frozen):
    path: str
    reason: str


class AttachedFile(Frozen):
    case_id: str
    name: str


class FileChanges(Frozen):
    attached: tuple[AttachedFile, ...] = Field(default=(), description="New to their cases.")
    known: int = Field(default=0, description="Files that their cases have already.")
    same_name: tuple[AttachedFile, ...] = Field(
        default=(), description="New, under the name of an earlier file, which stays."
    )
    unmatched: tuple[Unmatched, ...] = Field(default=(), description="Not imported.")


class ChangeSet(Frozen):
    pack: str
    case_ids: list[str] = Field(description="The folder's cases, in the importer's order.")
    created: int = Field(description="Cases that are new.")
    changed: int = Field(description="Cases that have a higher version.")
    unchanged: int = Field(description="Cases of the folder that are as they were.")
    removed: int = Field(default=0, description="Cases that are gone, with `replace`.")
    shared_records_changed: int = Field(
        description="Records of no single case that are new, changed or gone."
    )
    warnings: list[str]
    dry_run: bool = Field(default=False, description="If true, nothing was stored.")
    digest: str = Field(default="", description="Give it as `expect` to apply just these changes.")
    cases: tuple[CaseChange, ...] = Field(default=(), description="Each new or changed case.")
    absent: tuple[str, ...] = Field(
        default=(), description="Open cases that the table lacks. They stay."
    )
    removed_ids: tuple[str, ...] = ()
    table: TableUse | None = None
    files: FileChanges = FileChanges()
    settings_changed: tuple[str, ...] = Field(default=(), description="The files' names.")


class SettingsVersion(Frozen):
    version: int = Field(description="0 until settings are first saved.")
    changed_at: datetime | None = None
    by: str = ""
    changed: tuple[str, ...] = Field(default=(), description="The files that this version changed.")


class DeskFiles(SettingsVersion):
    pack: str
    files: dict[str, str] = Field(description="The text of each file. Empty: there is no desk yet.")


class DeskTemplate(Frozen):
    name: str
    title: str
    summary: str
    files: dict[str, str]


class SetupChoices(Frozen):
    """What the forms for a desk's settings offer."""

    templates: tuple[DeskTemplate, ...]
    document_types: dict[str, str] = Field(description="Those that need no set-up, by code.")
    fields: tuple[ImportField, ...] = Field(description="What a condition can test.")
    policy_field: str = Field(description="The field in which a case names its policy.")
    placeholders: tuple[str, ...]
    standard_letter: str
    language: Language = Field(default=ENGLISH, description="The desk's.")
    standard_letters: dict[Language, str] = Field(default={})


class SampleCases(Frozen):
    case_ids: list[str]
    are_the_desk: bool = Field(default=False, description="No other settings have been saved.")
