"""What cannot be reached must not pass for what was never sent."""

import errno
import os

import pytest

from casewright_cli.desks.upload import desk_files
from casewright_cli.failure import BadUsage
from tests.end_to_end.outside import MISSING, Case, write_desk

pytestmark = pytest.mark.quick


@pytest.fixture
def folder(tmp_path):
    return write_desk(tmp_path / "desk", [Case("B-1", MISSING), Case("B-2", MISSING)])


@pytest.mark.parametrize("path", ["documents", "documents/B-1", "documents/B-1/report.pdf"])
@pytest.mark.parametrize("loops", [False, True])
def test_a_link_that_leads_nowhere_is_refused(folder, path, loops):
    link = folder / path
    link.parent.mkdir(parents=True, exist_ok=True)
    link.symlink_to(link if loops else folder.parent / "share")
    with pytest.raises(BadUsage, match=f"{path} is a link to .* cannot be reached"):
        desk_files(folder)


@pytest.mark.parametrize(("call", "name"), [("scandir", "B-1"), ("stat", "report.txt")])
def test_a_folder_that_cannot_be_read_is_refused(folder, monkeypatch, call, name):
    """Permissions would not stop a test that runs as root."""
    (folder / "documents/B-1").mkdir(parents=True)
    (folder / "documents/B-1/report.txt").write_text("Report")
    real = getattr(os, call)

    def shut(path, **options):
        if str(path).endswith(name):
            raise PermissionError(errno.EACCES, "Permission denied", path)
        return real(path, **options)

    monkeypatch.setattr(os, call, shut)
    with pytest.raises(BadUsage, match=f"{name}: Permission denied"):
        desk_files(folder)


def test_two_cases_may_link_to_one_folder_and_a_loop_or_a_lock_does_no_harm(folder):
    (folder / "documents/B-1").mkdir(parents=True)
    (folder / "documents/B-1/report.txt").write_text("Report")
    (folder / "documents/B-1/up").symlink_to("..")
    (folder / "documents/B-2").symlink_to("B-1")
    (folder / ".#cases.csv").symlink_to("ada@desk.1234")
    found = [path for path in desk_files(folder)[1] if path.startswith("documents")]
    assert found == ["documents/B-1/report.txt", "documents/B-2/report.txt"]
