from pathlib import Path

import pytest

from casewright_contracts.documents import Page
from casewright_documents.fields import read_fields
from casewright_documents.fields.vocabulary import load
from casewright_documents.matching import find_name, same_person

pytestmark = pytest.mark.quick

LAYOUTS = [
    pytest.param(type, layout, id=f"{type}-{number}")
    for type, layouts in load(Path(__file__).with_name("layouts.yaml")).items()
    for number, layout in enumerate(layouts)
]


@pytest.mark.parametrize(("type", "layout"), LAYOUTS)
def test_a_whole_document_gives_its_values(type, layout):
    pages = [Page(number=1, text=layout["text"])]
    fields = read_fields(pages, type)
    assert all(field.quote in layout["text"] for field in fields.values())
    read = {name: field.value for name, field in fields.items()}
    read["period"] = " ".join(read.get(f"period_{end}", "none") for end in ("start", "end"))
    named, people = read.get("people", ()), layout["people"]
    read["people"] = [
        *(p for p in people if find_name(p, pages) and any(same_person(p, n) for n in named)),
        *(n for n in named if not any(same_person(p, n) for p in people)),
    ]
    expected = {name: value for name, value in layout.items() if name != "text"}
    assert {name: read.get(name, "none") for name in expected} == expected
