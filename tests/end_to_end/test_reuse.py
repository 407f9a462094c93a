"""A second `investigate` of a folder shows the runs of the first, unless anything has changed."""

import json
import stat
import sys

import pytest

from casewright_cli.reuse import fingerprints
from casewright_cli.reuse.last_runs import is_reusable, reads_only_the_home
from tests.end_to_end.outside import COMPLETE, MISSING, Case, Shell, decision, write_desk

CASES = [Case("B-1", MISSING), Case("B-2", COMPLETE)]


def test_results_are_reused_until_they_are_refused_or_a_case_is_erased(tmp_path):
    shell, desk = Shell(tmp_path), write_desk(tmp_path / "desk", CASES)

    def investigate(*options):
        done = shell.run("investigate", desk, "--json", "--tenant", "boats", *options)
        runs = [json.loads(line) for line in done.stdout.splitlines()]
        assert [Case(run["case_id"], decision(run)) for run in runs] == CASES
        return runs, "reused the results of 2 of 2 cases" in done.stderr

    def ids(runs):
        return {run["run_id"] for run in runs}

    first, said = investigate()
    assert not said
    assert investigate("--out", desk / "report.csv") == (first, True)
    (desk / "report.csv").unlink()

    (kept,) = (shell.home / "reuse").iterdir()
    assert stat.S_IMODE(kept.stat().st_mode) == 0o600
    assert "B-1" not in kept.read_text() and "boats" not in kept.name + kept.read_text()

    fresh, said = investigate("--fresh")
    assert not said and not ids(fresh) & ids(first)

    shell.run("erase", "B-1", "--yes", "--tenant", "boats")
    after, said = investigate()
    assert not said and not ids(after) & ids(fresh)


@pytest.fixture
def desk(tmp_path):
    return write_desk(tmp_path / "desk", CASES)


def fingerprint(desk, mode="workflow"):
    return fingerprints.of_request(desk, {"mode": mode}, None)


def test_any_change_to_the_folder_the_options_or_the_settings_is_noticed(desk, monkeypatch):
    seen = [fingerprint(desk)]
    (desk / "cases.csv").touch()
    monkeypatch.setenv("PAGER", "more")
    assert fingerprint(desk) == seen[0]

    (desk / "cases.csv").write_text((desk / "cases.csv").read_text().replace("B-1", "B-7"))
    seen.append(fingerprint(desk))
    (desk / "scan.pdf").write_bytes(b"%PDF")
    seen.append(fingerprint(desk))
    (desk / "scan.pdf").rename(desk / "B-2.pdf")
    seen += [fingerprint(desk), fingerprint(desk, "team")]
    for name in ("CASEWRIGHT_MODEL", "OPENAI_BASE_URL"):
        monkeypatch.setenv(name, "another")
        seen.append(fingerprint(desk))
    assert len(set(seen)) == len(seen)


def test_changed_code_libraries_and_embedding_models_are_noticed(desk, tmp_path, monkeypatch):
    code, model = tmp_path / "site" / "casewright_more", tmp_path / "model"
    for folder in (code, model):
        folder.mkdir(parents=True)
        (folder / "__init__.py").touch()
    monkeypatch.syspath_prepend(code.parent)
    monkeypatch.setattr(fingerprints, "_CODE", ("more",))
    monkeypatch.setenv("CASEWRIGHT_EMBEDDING_MODEL", str(model))
    seen, models = [fingerprint(desk)], [fingerprints.of_embedding_model()]

    (code / "__init__.py").write_text("RULE = 2")
    seen.append(fingerprint(desk))
    (code.parent / "library-2.0.dist-info").mkdir()
    seen.append(fingerprint(desk))
    (model / "model.onnx").write_bytes(b"new")
    models.append(fingerprints.of_embedding_model())
    assert (len(set(seen)), len(set(models))) == (3, 2)


def test_nothing_is_kept_where_tools_may_read_other_systems(monkeypatch):
    monkeypatch.setenv("CASEWRIGHT_PACKS", "crm")
    monkeypatch.setattr(sys, "path", list(sys.path))
    assert reads_only_the_home("claims") and not reads_only_the_home("crm")
    monkeypatch.setenv("CASEWRIGHT_TOOLS_FILE", "tools.yaml")
    assert not reads_only_the_home("claims")


@pytest.mark.parametrize(
    "flaw",
    [
        {"status": "RETRYABLE_ERROR"},
        {"status": "CANCELLED"},
        {"status": "ESCALATED", "result": None},
        {"fallback": "The model did not answer."},
        {"agents": [{"errors": ["It ran out of time."]}]},
        {"effects": [{"status": "delivered"}]},
    ],
)
def test_a_run_that_failed_or_had_an_effect_is_not_reused(flaw):
    run = {"status": "SUCCEEDED", "result": {"decision": {}}, "fallback": None}
    run |= {"agents": [{"errors": []}], "effects": []}
    assert is_reusable(run)
    assert not is_reusable(run | flaw)
