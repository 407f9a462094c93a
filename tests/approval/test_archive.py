import io

import pytest

from casewright_approval.export import archive
from casewright_approval.export.ledgers import Ledgers
from casewright_runtime.access import Caller
from casewright_runtime.clock import now
from casewright_runtime.http.downloads import safe_name
from casewright_runtime.http.problems import HttpProblem

pytestmark = pytest.mark.quick


@pytest.mark.parametrize(
    ("name", "safe"),
    [
        ("../../etc/passwd", "passwd"),
        ("C:\\x\\..", "file"),
        ('a"\r\nb\u202e.pdf', "a_b_.pdf"),
        ("诊" * 300 + ".pdf", "诊" * 38 + ".pdf"),
    ],
)
def test_a_name_is_made_safe(name, safe):
    assert safe_name(name) == safe


async def test_an_archive_stops_at_its_limit(monkeypatch):
    monkeypatch.setattr(archive, "BYTES_MAX", 10)
    made = archive.Archive(io.BytesIO(), now())
    await made.add("a", b"x" * 10)
    with pytest.raises(HttpProblem, match="at most 10 bytes"):
        await made.add("b", b"x")
    made.close()


def test_restricted_evidence_in_a_ledger_stops_an_uncleared_export():
    ledgers = Ledgers(None, Caller("k", "Kim", "t", frozenset(), frozenset({"legal"})), None)
    ledgers._note({"evidence": [{"ref": "a://1@1", "restricted": ["legal"]}]})
    assert ledgers.relied_on.refs == ("a://1@1",)
    with pytest.raises(HttpProblem, match="medical"):
        ledgers._note({"result": {"evidence": [{"ref": "a://2@1", "restricted": ["medical"]}]}})
