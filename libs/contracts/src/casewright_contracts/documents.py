"""What reading a file gives. It says what is written there, not what kind of document that is."""

from typing import Literal, NamedTuple

from pydantic import Field

from casewright_contracts.values import Frozen

PAGE_CHARACTERS_MAX = 20_000

PartKind = Literal["pdf", "image", "word", "text", "message", "unknown"]


class Part(Frozen):
    """The file itself or, in a mail, its own words and then each of its attachments."""

    kind: PartKind
    name: str = Field(default="", description="An attachment's name, for a person to find it by.")
    problem: str | None = Field(
        default=None, description="Why it, or some of it, cannot be read, and what to do."
    )


class Box(NamedTuple):
    """Where `text[start:end]` of a page stands: a word, or words that were printed as one run.

    The sides are in ten-thousandths of the upright page's width and height, from its top left.
    """

    start: int
    end: int
    left: int
    top: int
    right: int
    bottom: int


class Page(Frozen):
    number: int = Field(description="From 1, through all the parts of the file.")
    part: int = Field(default=0, description="An index into the file's parts.")
    text: str = Field(max_length=PAGE_CHARACTERS_MAX, description="Its lines, in reading order.")
    headings: tuple[str, ...] = Field(
        default=(), description="The lines of the text that stand out by size, largest first."
    )
    ocr_confidence: float | None = Field(
        default=None, description="From 0 to 1. Null if the text was not read from an image."
    )
    fields_filled: int = Field(default=0, description="Form fields that hold a value.")
    fields_empty: int = 0
    boxes: tuple[Box, ...] = Field(
        default=(), description="In the text's order. Only PDFs and pictures have them."
    )
    turn: float | None = Field(
        default=None, description="Degrees to the left that make the page upright, if known."
    )


class FileText(Frozen):
    parts: tuple[Part, ...]
    pages: tuple[Page, ...] = ()
    """Each is a `Page`."""
    transient: bool = Field(
        default=False, description="The reader failed, not the file: a later try may do better."
    )

    @property
    def problems(self) -> list[str]:
        """Why the file, or some of it, could not be read."""
        return [
            f"{part.name}: {part.problem}" if part.name else part.problem
            for part in self.parts
            if part.problem
        ]

    @property
    def readable(self) -> bool:
        """Whether all of it was read. Pages that were read count even if others were not."""
        return not self.problems


class FieldValue(Frozen):
    """What a document says, and where."""

    value: str | tuple[str, ...] = Field(
        description="An ISO date, a sum such as `9.00`, a text, or a list of names or references."
    )
    page: int
    quote: str = Field(description="Exactly as in that page's text.")
