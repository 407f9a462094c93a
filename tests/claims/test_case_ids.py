"""Which ids a page bears."""

import pytest

from casewright_claims.tools.misfiling import candidates, id_key, id_shape, outermost

pytestmark = pytest.mark.quick

IDS = ("C-25", "C-2528", "C-2528-1", "CLM/2031/0107", "70412", "A4", "理赔-88")


def borne(text: str) -> set[str]:
    known = {id_key(each): each for each in IDS}
    found = candidates(text, set(map(id_shape, IDS)))
    return {known[key] for key in outermost([each for each in found if each.key in known])}


@pytest.mark.parametrize(
    ("text", "case_id"),
    [
        ("Our ref: C-2528.", "C-2528"),
        ("see c 2528 for more", "C-2528"),
        ("C – 2528", "C-2528"),
        ("C-\n2528", "C-2528"),
        ("Ｃ－２５２８", "C-2528"),
        ("ClaimNo.C2528Date:", "C-2528"),
        ("CLAIMREFERENCEC-2528", "C-2528"),
        ("案件编号C-2528号", "C-2528"),
        ("C-2528 14 March", "C-2528"),
        ("(C-25)", "C-25"),
        ("C-2528-1", "C-2528-1"),
        ("clm 2031-0107", "CLM/2031/0107"),
        ("CLM/2O31/0l07", "CLM/2031/0107"),
        ("Claim no. 70412", "70412"),
        ("Case number:\n70412", "70412"),
        ("REFERENCE70412", "70412"),
        ("赔案号：70412", "70412"),
        ("Claim A4", "A4"),
        ("理赔88", "理赔-88"),
    ],
)
def test_an_id_is_found_however_it_is_typed(text: str, case_id: str) -> None:
    assert borne(text) == {case_id}


@pytest.mark.parametrize(
    "text",
    [
        "C-25281234",
        "ABC-2528",
        "C-2528B",
        "Vitamin C 25 mg, on A4 paper",
        "Springfield 70412",
        "Report no. 70412",
        "Police reference 70412",
        "Claim amount: 70412",
        "Total claim: 70412",
        "Claim: 70412.50",
        "Claim: 704.12",
        "Claim no. 704125",
    ],
)
def test_other_numbers_are_no_ids(text: str) -> None:
    assert borne(text) == set()
