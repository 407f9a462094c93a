import pytest

from casewright_contracts.errors import BadInput
from casewright_intake.files import TABLE_SUFFIXES, find_file
from casewright_intake.text import decode, encoding_warnings

pytestmark = pytest.mark.quick

NAMES = {
    "cp1252": ["François Lefèvre", "Jürgen Müller", "Søren Ågård"],
    "cp1250": ["Łukasz Wałęsa", "Jiří Dvořák"],
    "cp1251": ["Иван Петров", "Анна", "ООО Ромашка"],
    "cp1253": ["Γιώργος Παπαδόπουλος"],
    "cp1255": ["דוד כהן", "מרים אברהם"],
    "gbk": ["王芳", "事故证明", "北京市朝阳区"],
    "cp932": ["山田太郎", "さくら商事"],
    "cp949": ["김민수 이서연"],
    "cp950": ["陳大文 臺北市"],
}


@pytest.mark.parametrize("code_page", NAMES)
def test_a_code_page_is_guessed_and_shown_with_a_name_from_the_file(code_page):
    names = NAMES[code_page]
    text = "id,name\n0,Ann\n" + "".join(f"{n},{name}\n" for n, name in enumerate(names, 1))
    content = text.encode(code_page)
    assert decode("t.csv", content) == text
    [warning] = encoding_warnings("t.csv", content, None)
    assert f"which gives {names[0].split()[0]!r}" in warning


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le"]
)
def test_unicode_with_or_without_a_mark(encoding):
    assert decode("t.csv", "id\r\nZoë 张伟 🙂\r".encode(encoding)) == "id\nZoë 张伟 🙂\n"


@pytest.mark.parametrize(
    "content",
    [
        "Иван\n".encode("koi8-r"),
        "Zoë\n".encode() + "José\n".encode("cp1252"),
        b"1,Ann\n" * 50_000 + "2,Иван\n".encode("cp1251"),
    ],
    ids=["a rare code page", "rows pasted from another file", "far down a long file"],
)
def test_a_doubtful_guess_is_shown_as_it_was_read(content):
    [warning] = encoding_warnings("t.csv", content, None)
    shown = warning.split("which gives '")[1].split("'")[0]
    assert not shown.isascii()
    assert shown in decode("t.csv", content)
    assert "`encoding: " in warning


def test_a_stated_code_page_settles_all_but_unicode_and_yaml():
    content = "Иван".encode("koi8-r")
    assert decode("t.csv", content, "koi8-r") == "Иван"
    assert encoding_warnings("t.csv", content, "koi8-r") == []
    assert "save it as UTF-8." in encoding_warnings("desk.yaml", content, "koi8-r")[0]
    for unicode in ("utf-8", "utf-16"):
        assert decode("t.csv", "Zoë".encode(unicode), "koi8-r") == "Zoë"
        assert encoding_warnings("t.csv", "Zoë".encode(unicode), None) == []


def test_nul_and_lone_surrogates_never_come_out():
    assert encoding_warnings("t.csv", b"id,name\n" * 50 + b"1,A\0nn\n", None) == []
    assert decode("t.csv", b"id\n1\0\0\0\0\n22\0\0\0\n") == "id\n1\n22\n"
    assert decode("t.csv", "a\ud800b".encode("utf-16", "surrogatepass")) == "ab"


def test_a_file_is_found_in_any_letter_case():
    assert find_file({"Items.CSV": b"", "old/items.csv": b""}, "items", [".csv"]) == "Items.CSV"
    assert find_file({"items.pdf": b""}, "items", TABLE_SUFFIXES) is None


def test_two_candidates_are_both_named():
    with pytest.raises(BadInput, match=r"items\.csv and items\.xlsx"):
        find_file({"items.xlsx": b"", "items.csv": b""}, "items", TABLE_SUFFIXES)
