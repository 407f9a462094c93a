"""What the console makes of an upload and of a ledger, without a server."""

import io
import stat
import zipfile

import pytest
from starlette.datastructures import UploadFile

from casewright_approval.console.desk import timeline
from casewright_approval.console.imports import folders
from casewright_contracts import oversized
from casewright_contracts.narration import details
from casewright_intake import zip_files
from casewright_runtime.clock import now

pytestmark = pytest.mark.quick


def sent(name, content=b"x"):
    return UploadFile(io.BytesIO(content), size=len(content), filename=name)


def packed(*names, method=zipfile.ZIP_DEFLATED):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", method) as archive:
        for name in names:
            archive.writestr(name, b"content")
    return content.getvalue()


def read(content):
    folder = folders.folder_of([], [sent("desk.ZIP", content)])
    return {path.removeprefix("desk/"): file.read() for path, file in folder.items()}


def test_hidden_and_system_files_are_skipped():
    clutter = ("d/.git/HEAD", "__MACOSX/d/._a.csv", "d/Thumbs.db", "d/~$a.xlsx", "d/empty/")
    assert read(packed("./d/a.csv", "d\\é\\b.pdf", *clutter)) == {
        "d/a.csv": b"content",
        "d/é/b.pdf": b"content",
    }
    picked = [sent(".desk/a.csv"), sent(".desk/.DS_Store")]
    assert list(folders.folder_of(picked, [])) == [".desk/a.csv"]


def test_shared_top_folders_are_stripped_first_and_kept_last():
    layouts = folders.layouts({"a/b/c.csv": 1, "a/b/d/e.pdf": 2})
    assert [next(iter(each)) for each in layouts] == ["b/c.csv", "c.csv", "a/b/c.csv"]
    assert list(folders.layouts({"a": 1, "a/b": 2})) == [{"a": 1, "a/b": 2}]


def link():
    member = zipfile.ZipInfo("a.csv")
    member.external_attr = stat.S_IFLNK << 16
    return member


@pytest.mark.parametrize(
    ("content", "told"),
    [
        (packed("../a.csv"), "leads out"),
        (packed("/a.csv"), "leads out"),
        (packed("C:\\a.csv"), "leads out"),
        (packed("a/b.csv", "a\\b.csv"), "Two files"),
        (packed("a" * 1001), "1,000 characters"),
        (packed(".hidden"), "only hidden"),
        (packed(link()), "is a link"),
        (packed("a.csv", method=zipfile.ZIP_BZIP2), "unusual"),
        (packed("a.csv", method=zipfile.ZIP_STORED).replace(b"content", b"CONTENT"), "damaged"),
        (packed("a.csv")[:-30], "is no ZIP"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_zip_is_refused_with_its_cause(content, told):
    with pytest.raises(zip_files.BadFiles, match=told):
        read(content)


@pytest.mark.parametrize("limit", ["FILES_MAX", "UNPACKED_BYTES_MAX"])
def test_limits_hold_before_anything_is_unpacked(monkeypatch, limit):
    monkeypatch.setattr(zip_files, limit, 1)
    with pytest.raises(zip_files.BadFiles, match="over"):
        folders.folder_of([], [sent("desk.zip", packed("a", "b"))])


def test_a_file_in_a_zip_that_is_too_large_is_not_unpacked(monkeypatch):
    monkeypatch.setattr(folders, "FILE_BYTES_MAX", 0)
    monkeypatch.setattr(oversized, "FILE_BYTES_MAX", 1)
    monkeypatch.setattr(zip_files, "UNPACKED_BYTES_MAX", 0)
    folder = folders.folder_of([], [sent("desk.zip", packed("a"))])
    assert folder["desk/a"].read().startswith(b"casewright did not store this file")


def test_the_timeline_tells_nothing_that_was_read_or_proposed():
    secret = "a broken wrist"
    call = {"tool": "read_page", "arguments": {"about": secret}}
    answer = {"call": call, "error": None, "output": {"text": secret}, "evidence": []}
    note = {"entry_type": "finding", "entry_id": "1", "supersedes": None, "content": secret}
    payloads = {
        "observed": {"observation": answer},
        "allowed": {"proposal": {"action": "read", "calls": [call], "rationale": secret}},
        "refused": {"proposal": {"action": "conclude"}, "by": {"check": "c", "reason": secret}},
        "handoff": {"to": "assessor", "handoff": {"task": secret, "input": {"text": secret}}},
        "workspace_write": {"entry": {**note, "restricted": ["medical"]}},
        "agent_failed": {"status": "failed", "errors": [secret]},
        "stopped": {"status": "ESCALATED", "reason": "no_progress", "detail": secret},
        "of_a_later_release": {"text": secret},
        "requested": None,
    }
    lines = [
        timeline.line(timeline.TimelineEntry(seq=1, at=now(), kind=kind, payload=payload))
        for kind, payload in payloads.items()
    ]
    assert [line.kind for line in lines if secret in line.text] == []
    assert [line.kind for line in lines if line.quoting] == ["refused"]
    quoted = [kind for kind, payload in payloads.items() if secret in details(kind, payload)]
    assert quoted == ["allowed", "refused", "handoff", "agent_failed", "of_a_later_release"]
    assert set(timeline.labels(payloads)) == {"medical"}
