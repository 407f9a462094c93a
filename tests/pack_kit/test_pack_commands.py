import json
import re
import sys

import pytest

from casewright_cli import packs
from casewright_cli.commands import pack
from casewright_cli.failure import BadUsage, Failure
from tests.end_to_end.outside import decision
from tests.end_to_end.test_up import Up
from tests.pack_kit.author import RELEASED, Author, code_files, write


def test_a_new_pack_installs_passes_its_test_and_decides_its_desk(tmp_path):
    author = Author(tmp_path)
    (made,) = author.json("pack", "new", "small-orders", "--home", author.home)
    assert made["next"][0].startswith(f"{sys.executable.rpartition('/')[0]}/python")
    assert "3 passed" in author.install_and_test(tmp_path / "small-orders")
    runs = author.json("investigate", author.site / "small_orders" / "demo")
    assert list(map(decision, runs)) == ["WITHIN_LIMIT", "OVER_LIMIT", "INSUFFICIENT_EVIDENCE"]


@pytest.mark.parametrize(
    "name",
    ["", "Big", "9lives", "a b", "../up", "a--b", "a\n", "class", "x" * 41, "müll"],
)
def test_a_bad_name_is_refused(name, tmp_path):
    with pytest.raises(BadUsage, match="cannot name a pack"):
        pack.new(name, tmp_path)
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["claims", "email", "pydantic", "pyyaml", "casewright"])
def test_a_taken_name_is_refused(name, tmp_path):
    with pytest.raises(BadUsage, match="Choose another name"):
        pack.new(name, tmp_path)


@pytest.mark.parametrize("target", [".", "notes.txt", "notes.txt/below"])
def test_nothing_is_written_over(target, tmp_path):
    write(tmp_path, {"notes.txt": "mine"})
    with pytest.raises(BadUsage):
        pack.new("orders", tmp_path / target)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["mine"]


def distribution(name, code, pack_name=None):
    return {
        f"{name}.py": code,
        f"{name}-1.dist-info/METADATA": f"Metadata-Version: 2.1\nName: {name}\nVersion: 1\n",
        f"{name}-1.dist-info/entry_points.txt": f"[casewright.packs]\n{pack_name or name} = {name}",
    }


@pytest.fixture
def install(tmp_path, monkeypatch):
    def put(name, code, pack_name=None):
        monkeypatch.syspath_prepend(write(tmp_path / name, distribution(name, code, pack_name)))

    yield put
    for folder in tmp_path.iterdir():
        sys.modules.pop(folder.name, None)


GOOD = code_files(RELEASED)["src/expenses/__init__.py"]


@pytest.mark.parametrize(
    ("code", "said"),
    [
        ("import no_such_library", r"no_such_library.*wonky.py, line 1"),
        ("def (", "SyntaxError.*line 1"),
        ("", "wonky does not export RULES"),
        ("raise SystemExit('Set CRM_TOKEN')", "Set CRM_TOKEN"),
        ("RULES = 3", "wonky.RULES must be of the type Rules"),
    ],
)
def test_a_broken_pack_is_named_and_the_others_load(install, code, said, capsys):
    install("wonky", code)
    packs.warn.cache_clear()

    loaded = packs.rules()

    assert "claims" in loaded and "wonky" not in loaded
    assert re.search(f"'wonky' cannot be loaded.*{said}", capsys.readouterr().err)
    with pytest.raises(Failure, match=f"'wonky' cannot be loaded.*{said}"):
        loaded["wonky"]


def test_up_runs_beside_broken_packs_and_shows_their_faults(tmp_path):
    author = Author(tmp_path)
    write(
        author.site, distribution("wonky", f"{GOOD}\ndel PLANNERS") | distribution("dud", "1 / 0")
    )
    tool = {"description": "Looks.", "side_effect": "read", "packs": ["dud"], "tenants": ["acme"]}
    tool |= {"http": {"url": "https://never-called.example"}, "input_schema": {"type": "object"}}
    tools = write(tmp_path, {"tools.yaml": json.dumps({"tools": {"look": tool}})})

    with Up(author, "--embedded", CASEWRIGHT_TOOLS_FILE=str(tools / "tools.yaml")).running() as up:
        assert up.tenant.investigate("C-102")["status"] == "SUCCEEDED"
        said = up.command.log_path.read_text()

    assert said.count("pip uninstall wonky") == said.count("pip uninstall dud") == 1


def test_the_list_shows_the_working_packs_beside_a_broken_one(install, capsys):
    install("wonky", "1 / 0")
    install("sound", GOOD)
    with pytest.raises(Failure, match="ZeroDivisionError"):
        pack.list_packs(as_json=True)
    listed = {row["name"]: row for row in map(json.loads, capsys.readouterr().out.splitlines())}
    assert listed["sound"]["modes"] == ["workflow", "agent", "auto"]
    assert [name for name, row in listed.items() if row["error"]] == ["wonky"]


def test_two_packs_of_one_name_are_refused(install):
    install("impostor", GOOD, "claims")
    with pytest.raises(Failure, match="Both casewright and impostor"):
        packs.tools()["claims"]
    assert "support" in packs.tools()


def test_a_folder_must_fit_exactly_one_pack(install, tmp_path):
    paths = ["expenses.csv", "limits.csv"]
    with pytest.raises(BadUsage, match="not a desk folder"):
        packs.recognising(tmp_path, ["notes.txt"])
    assert packs.recognising(tmp_path, paths)[0] == "claims", "Any table may be one of cases."
    install("first", GOOD)
    assert packs.recognising(tmp_path, paths)[0] == "first"
    install("second", GOOD)
    with pytest.raises(BadUsage, match=r"(?s)several packs.*first.*second"):
        packs.recognising(tmp_path, paths)
