"""A pack's part in the gateway: how its files become records, and how its tools read them."""

from collections.abc import Awaitable, Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Generic, Literal, Protocol, TypeVar

from pydantic import BaseModel

from casewright_contracts.case_files import CaseFile as CaseFile
from casewright_contracts.case_files import DocumentType, Sighting
from casewright_contracts.documents import FileText
from casewright_contracts.effects import Done
from casewright_contracts.errors import BadInput, Problem
from casewright_contracts.feedback import Feedback
from casewright_contracts.imports import Outline, SetupChoices, TableUse, Unmatched
from casewright_contracts.languages import Language
from casewright_contracts.letterheads import Stationery
from casewright_contracts.mail import NewMail, ReceivedMail, Urgency
from casewright_contracts.memory import Recalled
from casewright_contracts.observations import Evidence, Image, ToolCall
from casewright_contracts.panels import CaseText, Panel, usual_text
from casewright_contracts.rulings import Choices, NewRuling, Ruled
from casewright_contracts.runs import Draft
from casewright_contracts.values import Frozen, Id, Json
from casewright_contracts.what_if import WithPolicies

CASE = "case"
"""The kind of record that a run is about."""

FILE = "file"
"""The kind of record that the gateway keeps for each of a case's files. Its body is a `CaseFile`
and its lookup key the case's id."""

CORRECTION = "correction"
"""The kind of record that holds a handler's word on a file. Its body is a `Correction`, its id
that of the file's record, and its lookup key the case's id."""


def email_key(address: str) -> str:
    """A lookup key for a case of this customer. One that was made of a mail has it."""
    return f"email:{address}"


Arguments = TypeVar("Arguments", bound=BaseModel)
Output = TypeVar("Output", bound=BaseModel)


class ToolArguments(Frozen, extra="forbid"):
    """The base of every tool's arguments, and by itself those of a tool that takes none."""


@dataclass(frozen=True)
class Call(Generic[Output]):
    """A call whose output type is known."""

    request: ToolCall
    output: type[Output]


@dataclass(frozen=True)
class ToolSpec(Generic[Arguments, Output]):
    """A read's name and types. All three parts of a pack share it. `SPEC(…)` makes a call of it."""

    name: str
    """As contracts and models know it."""
    description: str
    """For a model."""
    arguments: type[Arguments]
    """A subclass of `ToolArguments`."""
    output: type[Output]
    """The Pydantic model of its answer."""
    shows_image: bool = False
    """Allowed only where the contract's authority has `page_images`."""
    recalls: Literal["case", "tenant"] | None = None
    """The widest memory that it may recall. An agent needs a memory scope as wide."""
    seconds: float = 0
    """How long a call may take, if it goes to a system outside. Otherwise a setting says."""

    def __call__(self, **arguments: object) -> Call[Output]:
        checked = self.arguments.model_validate(arguments).model_dump(mode="json")
        return Call(ToolCall(tool=self.name, arguments=checked), self.output)


class DeclaredAnswer(Frozen):
    result: Any


def declared_tool(name: str, /, **arguments: object) -> Call[DeclaredAnswer]:
    """A call to one of the tenant's own reading tools, for `Observed.read`."""
    return Call(ToolCall(tool=name, arguments=arguments), DeclaredAnswer)


class NewRecord(Frozen):
    """A record that an importer has made. The gateway gives it its version."""

    kind: Id
    """Such as `CASE`."""
    id: Id
    """Unique within its kind."""
    body: Json
    """Its content, as JSON."""
    keys: tuple[str, ...] = ()
    """The lookup keys by which `Scope.find` finds it."""
    case_id: Id | None = None
    """The case that it is a part of. A change to a part raises the case's version."""
    version: int = 1
    """The least version to give it, where the user's own system counts versions."""


class Record(Frozen):
    kind: str
    id: str
    version: int
    body: Json
    """The stored content of a `NewRecord`."""
    sha256: str

    @property
    def evidence(self) -> Evidence:
        """The citation of this version of it."""
        return Evidence(ref=f"{self.kind}://{self.id}@{self.version}", sha256=self.sha256)


class Scope(Protocol):
    """What a tool can reach: one tenant's records, on behalf of one case."""

    @property
    def case_id(self) -> str: ...

    async def get(self, kind: str, record_id: str) -> Record | None: ...

    async def find(self, kind: str, key: str, limit: int | None = None) -> Sequence[Record]:
        """The records of a kind that have this lookup key, in the order of their ids.

        If `limit` leaves some out, an effect that rests on the answer is stale.
        """

    async def recent(self, kind: str, limit: int, key: str | None = None) -> Sequence[Record]:
        """The tenant's records of a kind that changed last, newest first, or those of them with
        this lookup key. They are for learning from, so a new one never makes an effect stale."""

    async def done(self, effect_type: str, once: str) -> Done | None:
        """`done` gives the tenant's effect of a type and `once` key, with outcome and arguments.

        It is None unless one has happened, or may have. If a person has settled a run whose effect
        did not go out, the outcome is `by_hand`, and the key stays free.

        If another run later carries out that effect, waiting effects that relied on the answer
        become `stale`, and their case is investigated again. That run keeps its own other effects.
        """

    async def text(self, sha256: str) -> FileText | None:
        """What a stored file says. A run begins only once its case's files and the desk's shared
        files are read, so None means that there is no such file, or that it has just arrived."""

    async def derived(self, key: str) -> bytes | None:
        """What an import has made under this key: see `Derived`."""

    async def recall(self, key: str, limit: int) -> Sequence[Recalled]:
        """What earlier runs have left under this key, newest first, as far as the tool's `recalls`
        reaches. Memory binds nothing, so a new one never makes an effect stale."""

    async def image(self, sha256: str, page: int) -> Image | None:
        """A picture of a page of a stored file, if that page has a look of its own."""


@dataclass(frozen=True)
class Reading(Generic[Output]):
    """A tool's output, and the evidence that a conclusion may cite for it."""

    output: Output
    """An instance of the spec's `output`."""
    evidence: Sequence[Evidence] = ()
    """Such as the `evidence` of each record that it has read."""
    image: Image | None = None


@dataclass(frozen=True)
class Tool(Generic[Arguments, Output]):
    spec: ToolSpec[Arguments, Output]
    """Its name and types."""
    read: Callable[[Scope, Arguments], Awaitable[Reading[Output]]]
    """An async function from a `Scope` and the arguments to a `Reading`."""


@dataclass(frozen=True)
class Written:
    """What came of a write. `detail` is for a person, and holds nothing of the case."""

    outcome: Literal["delivered", "failed", "unknown"]
    detail: str
    output: Json | None = None


Writer = Callable[[Record, ToolCall, str, Callable[[], Awaitable[None]]], Awaitable[Written]]
"""Takes the case, the approved call, the approval's id and `commit`. It prepares all that can be
undone, awaits `commit`, and only then makes the call. What `commit` raises it lets through."""


@dataclass(frozen=True)
class Derived:
    """Something costly to make from a desk's files, such as a trained model or an index.

    The gateway calls `make` during an import, in a thread, only if the tenant has nothing under the
    key yet. So the key must be a digest of all that the content depends on. Keep it in a record.
    """

    key: str
    make: Callable[[], bytes]


@dataclass(frozen=True)
class Desk:
    """All that an importer found in a folder."""

    records: Sequence[NewRecord]
    """Its cases, and whatever else the tools read."""
    files: Sequence[tuple[str, str]] = ()
    """A case's id and a path in the folder, for each file that belongs to a case."""
    warnings: Sequence[str] = ()
    shared_files: Sequence[str] = ()
    """The paths of files that belong to no case, but whose text the tools need."""
    derived: Sequence[Derived] = ()
    settings: Mapping[str, str] | None = None
    """The text of all the desk's settings files, by name, to keep for later imports."""
    table: TableUse | None = None
    unmatched: Sequence[Unmatched] = ()
    differences: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """By case: what is not as it was stored, in words."""
    closed: Collection[str] = ()
    """The cases that were open, and are not now."""
    absent: Sequence[str] = ()
    """The open cases that the folder's table lacks."""
    stationery: Stationery | None = None
    """For the desk's mail. None leaves what is stored."""
    warm_up: Callable[[], object] = lambda: None
    """Loads what its first runs would wait for. Runs in a thread, before the desk is stored."""


class Stored(Protocol):
    """What a tenant has of one pack, for an importer to build on."""

    def settings(self) -> Mapping[str, str]:
        """The `settings` of the last `Desk` that had any."""

    def ids(self, kind: str) -> Sequence[str]: ...

    def bodies(self, kind: str, ids: Collection[str]) -> Mapping[str, Json]:
        """By id, for those of the records that exist."""


@dataclass(frozen=True)
class Setup:
    """Lets people bring any spreadsheet and files, and set their desk up in the console."""

    takes: Callable[[Sequence[str]], bool]
    """Whether to try a folder that no pack recognises. Its importer is shown every path."""
    outline: Callable[[Mapping[str, bytes], Stored], Outline]
    settings: Callable[[Stored], Mapping[str, str]]
    choices: Callable[[Stored], SetupChoices]
    preview: Callable[[str, Language | None, Stored], Draft]
    """Fills in a letter's text for a made-up case in a language, or raises `BadInput`."""


@dataclass(frozen=True)
class Opinion:
    """What a pack makes of one file."""

    restricted: tuple[str, ...] = ()
    """The clearances that a reviewer needs to see its content."""
    taken_for: tuple[Sighting, ...] = ()
    """The documents that it seems to hold."""
    unreadable: bool = False
    """It is restricted only because it cannot be made out, so anyone may ask for it again."""


@dataclass(frozen=True)
class Filing:
    """How a pack describes a case's files to people, and lets them correct that.

    Its tools must find the corrections with `scope.find(CORRECTION, scope.case_id)`, apply them and
    cite their `evidence`. A test makes one with `Rehearsal.correct(case_id, file_name, types)`.
    """

    describe: Callable[[Scope, CaseFile, FileText], Awaitable[Opinion]]
    """`describe(scope, file, text)` gives an `Opinion` of one file."""
    types: Callable[[Scope], Awaitable[Sequence[DocumentType]]]
    """`types(scope)` gives the types that a correction may name."""
    until_read: tuple[str, ...] = ()
    """The clearances needed for a file that has not been read yet."""
    feedback: Callable[[Scope], Awaitable[Feedback]] | None = None
    """`feedback(scope)` gives a `casewright_contracts.feedback.Feedback`: what the upload page may
    tell the customer. Without it, that page lists files as received."""
    restricted_words: Callable[[str, Sequence[str]], tuple[str, ...]] = lambda text, names: ()
    """The clearances needed for a mail with this text and these names of attachments."""


@dataclass(frozen=True)
class Rulebook:
    """What a pack makes of rulings, beyond those that every pack has."""

    apply: Callable[[Json, Sequence[Ruled]], Json]
    """A case's body as the standing rulings leave it. Planners get this one."""
    choices: Callable[[Scope], Awaitable[Choices]]
    check: Callable[[Scope, NewRuling], Awaitable[Json]]
    """The parts of a ruling to store in place of what was typed, or raises `RulingRefused`."""
    keys: Callable[[Json], Sequence[str]] = lambda body: ()
    """The lookup keys of a case's rulings, from the body that they leave."""


@dataclass(frozen=True)
class Headline:
    """What the list of cases knows of one."""

    name: str | None = None
    closed: bool = False
    email: str | None = None
    """The customer's. Mail from there finds the case by its id."""


NO_FOLDER = "no folder: add each case with PUT /v1/cases/{id}"


def _takes_no_folder(files: Mapping[str, bytes]) -> Desk:
    raise BadInput(Problem(file="the folder", message=f"this pack takes {NO_FOLDER}."))


@dataclass(frozen=True)
class Tools:
    """What a pack's `tools` module exports as `TOOLS`. Paths are relative, with forward slashes."""

    recognises: Callable[[Sequence[str]], bool] = lambda paths: False
    """Whether a folder with these paths is a desk of this pack."""
    expects: str = NO_FOLDER
    """What such a folder holds, in words, for the user whose folder nobody recognises."""
    wants: Callable[[str], bool] = lambda path: False
    """Whether the importer has a use for this path. Other files never leave the user's disk."""
    import_desk: Callable[[Mapping[str, bytes]], Desk] = _takes_no_folder
    """Reads a folder, or raises `BadInput`. A file's content is fetched only when looked up."""
    tools: Sequence[Tool[Any, Any]] = ()
    """A `Tool` for each read."""
    warm_up: Callable[[], None] = lambda: None
    """Loads what the tools need for files, such as a model. Runs in a thread, as files are read."""
    filing: Filing | None = None
    """Without it, files are listed with plain facts, unrestricted, and cannot be corrected."""
    shown: Callable[[Json], Json] = dict
    """A case's body with the names that its desk uses, for people to read."""
    text: Callable[[Json], CaseText | None] = usual_text
    """What the case's sender wrote, if it is a message. Its page is then that of a ticket."""
    panels: Callable[[Scope], Awaitable[Sequence[Panel]]] | None = None
    """What a person needs beside that, whatever a run has read. Every reader is shown them, and
    the first stands beside each review too."""
    import_changes: Callable[[Mapping[str, bytes], Stored], Desk] | None = None
    """Used in place of `import_desk`, except with `replace`, so that what is left out stays."""
    import_case: Callable[[str, Json, Stored], Desk] | None = None
    """Makes a case of its id and fields. Without it or `case`, no case can be `PUT`."""
    setup: Setup | None = None
    """Lets people bring any spreadsheet and files, and set their desk up in the console."""
    demo: Callable[[], Mapping[str, bytes]] | None = None
    """The folder of its sample cases, so that a tenant can remove them."""
    headline: Callable[[Json], Headline] = lambda body: Headline()
    """What the list of cases shows of a case's body."""
    rulebook: Rulebook | None = None
    """What the pack makes of rulings, beyond those that every pack has."""
    case_from_mail: Callable[[str, NewMail], Json] | None = None
    """The body of a case with this id. With it, mail that continues no case becomes one."""
    mail_urgency: Callable[[ReceivedMail], Urgency | None] | None = None
    """Reads a later mail of a case, in a thread. If it fails, the mail is filed as not urgent."""
    case: type[BaseModel] | None = None
    """In place of `import_case`: the fields that are `PUT` are checked by it, and stored."""
    write: Writer | None = None
    """Carries out the pack's writes in mid-run."""
    with_policies: WithPolicies | None = None
    """For `replay --policies`: what a past run would have read under other policies."""

    def ruled(self, body: Json, rulings: Sequence[Ruled]) -> Json:
        return self.rulebook.apply(body, rulings) if self.rulebook and rulings else body
