"""The types of document that a desk's policies name, with their examples."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from casewright_claims.tools.importer.folder import is_example
from casewright_claims.tools.importer.settings import Settings
from casewright_claims.types.records import DeskType, types_of
from casewright_claims.types.text import bare, listing
from casewright_contracts.values import sha256
from casewright_documents.model import DateOrder

EXAMPLES_MAX = 20
"""Of one type."""


@dataclass(frozen=True)
class ImportedTypes:
    named: tuple[DeskType, ...]
    """Every type that a policy names."""
    paths: dict[str, str]
    """The path of each example, by its hash."""
    warnings: list[str]
    dates: DateOrder | None

    @property
    def own(self) -> tuple[DeskType, ...]:
        return tuple(each for each in self.named if each.description or each.examples)


def read_types(
    files: Mapping[str, bytes], settings: Settings, kept: Sequence[DeskType] = ()
) -> ImportedTypes:
    """A type that has no examples in the folder goes on with those of `kept`."""
    policies, earlier = settings.policies, {each.code: each.examples for each in kept}
    versions = [version for policy in policies.by_id.values() for version in policy.versions]
    types = types_of(each for version in versions for each in version.required_documents)
    by_code, warnings = _examples(sorted(filter(is_example, files)), types)
    named: list[DeskType] = []
    paths: dict[str, str] = {}
    for each in types:
        hashed = {sha256(files[path]): path for path in by_code[each.code][:EXAMPLES_MAX]}
        examples = tuple(sorted(hashed)) or earlier.get(each.code, ())
        named.append(each.model_copy(update={"examples": examples}))
        paths |= hashed
    return ImportedTypes(tuple(named), paths, warnings, settings.layout.dates)


def _examples(
    paths: Sequence[str], types: Sequence[DeskType]
) -> tuple[dict[str, list[str]], list[str]]:
    codes = {bare(name): each.code for each in types for name in each.names}
    codes |= {bare(each.code): each.code for each in types}
    by_code: dict[str, list[str]] = {each.code: [] for each in types}
    strays: dict[str, None] = {}
    for path in paths:
        top, name, *inside = path.split("/")
        if inside and bare(name) in codes:
            by_code[codes[bare(name)]].append(path)
        else:
            strays[f"{top}/{name}"] = None
    warnings = [
        f"Only the first {EXAMPLES_MAX} of the {len(found)} examples of {code} are used."
        for code, found in by_code.items()
        if len(found) > EXAMPLES_MAX
    ]
    if strays:
        warnings.append(
            f"Left out, because no policy names such a document: {listing(strays)}."
            " Put each example in examples/CODE/."
        )
    return by_code, warnings
