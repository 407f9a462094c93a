import tempfile
from pathlib import Path

import pytest

from casewright_cli.servers import programs
from casewright_cli.servers.process import ServerError
from casewright_cli.servers.programs import cached


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("CASEWRIGHT_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def test_an_interrupted_fetch_is_discarded_and_a_whole_one_is_kept(capsys):
    def interrupted(folder):
        (folder / "half").touch()
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        cached("tool", interrupted, title="Tool")
    folder = cached("tool", lambda folder: (folder / "whole").touch(), title="Tool")

    assert cached("tool", interrupted, title="Tool") == folder
    assert (folder / "whole").exists() and not (folder / "half").exists()
    assert capsys.readouterr().err.count("Fetching Tool") == 2


def test_a_cache_that_everyone_can_write_to_is_not_trusted(cache):
    (cache / "programs").mkdir(parents=True)
    (cache / "programs").chmod(0o777)
    with pytest.raises(ServerError, match="CASEWRIGHT_CACHE"):
        cached("tool", lambda folder: None, title="Tool")


def test_programs_for_another_user_are_not_put_under_a_closed_folder(tmp_path, monkeypatch):
    tmp_path.chmod(0o700)
    with tempfile.TemporaryDirectory(dir="/tmp") as public:
        Path(public).chmod(0o755)
        monkeypatch.setattr(programs, "PUBLIC_CACHES", (Path(public),))

        folder = cached("tool", lambda folder: None, title="Tool", public=True)

        assert folder.is_relative_to(public)
