"""What tells of a person's health, and what only sounds so."""

import pytest

from casewright_claims.tools.restrictions import restriction
from casewright_contracts.documents import FileText
from casewright_documents.health import is_understood, tells_of_health

pytestmark = pytest.mark.quick

TELLING = [
    "The driver told me that he is epileptic.",
    "She had a seizure at the wheel.",
    "My son is asthmatic.",
    "He is an alcoholic, in rehab since May.",
    "Der Fahrer ist Epileptiker.",
    "Le conducteur est diabétique.",
    "Dear Sirs, my GP says I have a slipped disc. The police report will follow.",
    "To whom it may concern\nMr Okoro was diagnosed with type 2 diabetes in March.",
    "St Luke's Hospital\nINVOICE 4471\nPatient: R. Vance\nWard, 2 nights 900.00",
    "I braked hard and was hit from behind. I broke my left\nwrist and cannot work.",
    "No other car was damaged, but my passenger suffered a concussion.",
    "Injuries: cuts to the left leg\nVehicle towed: yes",
    "The cyclist was taken by ambulance to the Royal Infirmary.",
    "Since the crash I have had trouble sleeping and am being treated for depression.",
    "My daughter's collarbone was fractured.",
    "I am off work with long COVID and have been seeing a consultant.",
    "Diagnosis: Crohn's disease. Please find the police report enclosed.",
    "He has a torn rotator cuff and will be operated on in May.",
    "Rechnung\nBehandlung nach HWS-Distorsion, 6 Sitzungen",
    "Ich habe mir bei dem Unfall das Handgelenk gebrochen.",
    "Mein Hausarzt hat eine Gürtelrose diagnostiziert.",
    "Der Beifahrer wurde leicht verletzt.",
    "Je souffre d'une entorse à la cheville depuis l'accident.",
    "Facture\nClinique du Parc\nRadiographie du genou droit 54,00",
    "Mon fils a eu le bras cassé.",
    "Sufrí un latigazo cervical y llevo collarín.",
    "El conductor resultó herido y fue trasladado al hospital.",
    "Me rompí la pierna en el accidente.",
    "事故造成本人左腿骨折，交警已出具认定书。",
    "本人 因 糖 尿 病 住院 治疗",
]
ORDINARY = [
    "POLICE REPORT\nNo injuries were reported. Nobody was hurt. Both cars were driveable.",
    "Was anyone injured? No\nInjuries: none\nTaken to hospital: No",
    "Neither driver was injured. Injured: 0",
    "02 Mar HILL PHARMACY 12.40\n03 Mar HOSPITAL CAR PARK 4.00\n05 Mar CANCER RESEARCH UK 5.00",
    "Pay slip\nNorthgate Hospital Trust\nHealth insurance 42.00\nSick pay 0.00\nDental plan 9.00",
    "Diagnostic scan 60.00\nDiagnosis: fractured radiator bracket\nAnti-corrosion treatment 35.00",
    "Broken control arm, cracked cylinder head, broken back bumper, cut filler neck",
    "The car stopped on the hard shoulder. Thank you for being patient. Dr Amy Shaw",
    "Cover: bodily injury liability 1,000,000. Medical payments 5,000.",
    "Es wurde niemand verletzt. Verletzte: keine\nFehlerdiagnose 49,00\nHohlraumbehandlung 80,00",
    "Krankenversicherung 312,40\nPflegeversicherung 61,00\nStadt-Apotheke 8,95\nHerr Krebs",
    "Aucun blessé. Blessés : non\nDiagnostic électronique 59,00\nBras de suspension cassé",
    "Centre hospitalier\nTraitement de base 2 100,00\nAssurance maladie\nMutuelle santé",
    "No hubo heridos. Diagnóstico electrónico 40,00. Brazo de suspensión roto. Farmacia Sol 7,20",
    "事故无人员受伤。故障诊断费 200元。医疗保险 320元。大药房 45元",
    "人员受伤：无",
]


@pytest.mark.parametrize("text", TELLING)
def test_a_diagnosis_an_injury_or_a_treatment_is_noticed(text):
    assert tells_of_health(text)


@pytest.mark.parametrize("text", ORDINARY)
def test_ordinary_papers_tell_of_none(text):
    assert not tells_of_health(text)


def test_a_blur_and_another_language_are_not_understood():
    assert is_understood("Please find the keys to my car enclosed.")
    assert not is_understood("lI1 ,. rn~ wv oo")
    assert not is_understood("Gentile signore, le scrivo per la gamba rotta della mia bambina.")


@pytest.mark.parametrize(
    ("name", "tells"),
    [
        ("OkoroDiabetesType2.txt", True),
        ("okoro_HIVpositive.pdf", True),
        ("PTSDReport.pdf", True),
        ("okoro-syphilis2031.jpg", True),
        ("ArchiveScan2.pdf", False),
        ("vehicle_seizure_notice.pdf", False),
    ],
)
def test_a_name_tells_however_its_words_are_joined(name, tells):
    found = restriction(name, FileText(parts=(), pages=()), (), ())
    assert (not found.unreadable) == tells
