import pytest

from casewright_contracts.errors import BadInput
from casewright_intake.files import TABLE_SUFFIXES, find_file
from casewright_intake.text import decode, encoding_doubts

WESTERN = ["Zoë", "Müller", "François Lefèvre", "Søren Ågård", "João Conceição", "£5", "it’s 9 €"]
TEXTS = {
    "cp1252": [*WESTERN, "Peña", "ÉLODIE", "Straße", "voilà à Paris", "20 m² – “neu”", "Þórður"],
    "cp1250": ["Łukasz Wałęsa", "Jiří Dvořák"],
    "cp1254": ["Ayşe Yılmaz"],
    "cp1251": ["Иван Петров", "Анна", "ООО Ромашка", "Олександр Їжак"],
    "cp1253": ["Γιώργος Παπαδόπουλος"],
    "cp1255": ["דוד כהן", "מרים אברהם"],
    "gbk": ["张伟", "李娜", "王芳", "事故证明", "刘洋", "陈静", "北京市朝阳区", "A型 轿车"],
    "cp932": ["山田太郎", "さくら商事"],
    "cp949": ["김민수 이서연"],
    "cp950": ["陳大文 臺北市"],
    "mac_roman": ["Zoë Müller, José"],
}


@pytest.mark.parametrize(
    ("code_page", "name"), [(page, name) for page, names in TEXTS.items() for name in names]
)
def test_one_name_in_a_mostly_ascii_file_shows_its_code_page(code_page, name):
    text = f"id,name\n1,Ann\n2,{name}\n3,Bob\n"
    assert decode("t.csv", text.encode(code_page)) == text


@pytest.mark.parametrize(
    "encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "utf-32-le"]
)
def test_unicode_with_or_without_a_mark(encoding):
    assert decode("t.csv", "id\r\nZoë 张伟 🙂\r".encode(encoding)) == "id\nZoë 张伟 🙂\n"


def test_a_code_page_in_doubt_is_shown_with_a_word_of_the_file():
    content = "id,name\n1,Kučera\n".encode("cp1250")
    [doubt] = encoding_doubts(content, None)
    assert "'Kuèera'. If 'Kučera' is meant, set `encoding: cp1250`" in doubt
    assert encoding_doubts(content, "cp1250") == []
    assert encoding_doubts("1,Müller\n".encode("cp1252"), None) == []
    assert encoding_doubts("1,Kučera\n".encode(), None) == []


def test_rows_pasted_from_another_encoding():
    assert decode("t.csv", "Zoë\n".encode() + "José\n".encode("cp1252")) == "Zoë\nJosé\n"


def test_a_stated_code_page_wins():
    assert decode("t.csv", "Иван".encode("koi8-r"), "koi8-r") == "Иван"


def test_nul_and_lone_surrogates_never_come_out():
    assert decode("t.csv", b"id\n1\0\0\0\0\n22\0\0\0\n") == "id\n1\n22\n"
    assert decode("t.csv", "a\ud800b".encode("utf-16", "surrogatepass")) == "ab"


def test_a_file_is_found_in_any_letter_case():
    assert find_file({"Items.CSV": b"", "old/items.csv": b""}, "items", [".csv"]) == "Items.CSV"
    assert find_file({"items.pdf": b""}, "items", TABLE_SUFFIXES) is None


def test_two_candidates_are_both_named():
    with pytest.raises(BadInput, match=r"items\.csv and items\.xlsx"):
        find_file({"items.xlsx": b"", "items.csv": b""}, "items", TABLE_SUFFIXES)
