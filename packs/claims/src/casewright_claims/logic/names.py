"""The usual names of documents and of cases, in every language.

A desk's name is translated only if it is one of these, whole: "Police report, stamped" asks for
more than any of them says. `|` parts other spellings from the one that is written.
"""

from functools import cache

from casewright_claims.types.text import bare
from casewright_contracts.languages import LANGUAGES, Language, Words

DOCUMENTS = (
    Words(
        "Identity document|Identity documents|ID|ID document|Proof of identity|Identification",
        "Ausweisdokument|Ausweis|Identitätsnachweis",
        "Pièce d'identité|Justificatif d'identité",
        "Documento de identidad",
    ),
    Words(
        "Photo ID|Photo identification",
        "Lichtbildausweis",
        "Pièce d'identité avec photo",
        "Documento de identidad con foto",
    ),
    Words("Passport", "Reisepass", "Passeport", "Pasaporte"),
    Words(
        "Identity card|ID card",
        "Personalausweis",
        "Carte d'identité",
        "Documento nacional de identidad|DNI",
    ),
    Words(
        "Driving licence|Driving license|Driver's license|Driver's licence",
        "Führerschein",
        "Permis de conduire",
        "Permiso de conducir|Carné de conducir",
    ),
    Words(
        "Police report|Police accident report",
        "Polizeibericht|Polizeilicher Unfallbericht",
        "Rapport de police|Procès-verbal de police",
        "Atestado policial|Atestado|Informe policial",
    ),
    Words(
        "Accident certificate|Proof of accident",
        "Unfallbescheinigung|Unfallnachweis",
        "Attestation d'accident",
        "Certificado del accidente",
    ),
    Words("Accident report", "Unfallbericht", "Constat d'accident", "Parte de accidente"),
    Words(
        "Claim form|Loss statement|Statement of loss",
        "Schadenanzeige|Schadensanzeige|Schadenmeldung|Schadensmeldung",
        "Déclaration de sinistre",
        "Declaración de siniestro|Parte de siniestro",
    ),
    Words(
        "Repair estimate|Repair quote",
        "Kostenvoranschlag für die Reparatur|Kostenvoranschlag",
        "Devis de réparation",
        "Presupuesto de reparación",
    ),
    Words(
        "Medical report",
        "Ärztlicher Bericht|Arztbericht",
        "Rapport médical|Compte rendu médical",
        "Informe médico",
    ),
    Words("Invoice", "Rechnung", "Facture", "Factura"),
    Words("Receipt", "Kaufbeleg|Quittung", "Reçu", "Recibo"),
    Words(
        "Repair invoice", "Reparaturrechnung", "Facture de réparation", "Factura de la reparación"
    ),
    Words(
        "Pay slip|Pay stub|Wage slip",
        "Gehaltsabrechnung|Lohnabrechnung",
        "Bulletin de salaire|Bulletin de paie|Fiche de paie",
        "Nómina",
    ),
    Words(
        "Pay slips|Pay stubs|Wage slips",
        "Gehaltsabrechnungen|Lohnabrechnungen",
        "Bulletins de salaire|Bulletins de paie|Fiches de paie",
        "Nóminas",
    ),
    Words(
        "Proof of income",
        "Einkommensnachweis",
        "Justificatif de revenus",
        "Justificante de ingresos",
    ),
    Words("Bank statement", "Kontoauszug", "Relevé bancaire|Relevé de compte", "Extracto bancario"),
    Words(
        "Bank statements",
        "Kontoauszüge",
        "Relevés bancaires|Relevés de compte",
        "Extractos bancarios",
    ),
    Words(
        "Utility bill",
        "Strom-, Gas- oder Wasserrechnung",
        "Facture d'électricité, de gaz ou d'eau",
        "Factura de luz, gas o agua",
    ),
    Words(
        "Proof of address",
        "Adressnachweis|Wohnsitznachweis",
        "Justificatif de domicile",
        "Justificante de domicilio",
    ),
    Words("Tax form", "Steuerformular", "Formulaire fiscal", "Formulario fiscal"),
    Words("Tax return", "Steuererklärung", "Déclaration de revenus", "Declaración de la renta"),
    Words(
        "Tax calculation|Tax assessment",
        "Steuerbescheid",
        "Avis d'imposition",
        "Liquidación del impuesto sobre la renta",
    ),
)

ANY_CASE = Words("case|file", "Vorgang|Fall|Akte", "dossier", "expediente|caso")
CASES = (
    ANY_CASE,
    Words("claim", "Schadenfall|Schadensfall|Schaden", "sinistre", "siniestro"),
    Words("application", "Antrag", "demande", "solicitud"),
    Words("request|enquiry", "Anfrage", "demande", "solicitud"),
    Words("order", "Bestellung", "commande", "pedido"),
    Words("registration", "Anmeldung", "inscription", "inscripción"),
    Words("complaint", "Beschwerde", "réclamation", "reclamación"),
)


def translated(name: str, language: Language, table: tuple[Words, ...]) -> str | None:
    """A name that is in that language already keeps the desk's spelling."""
    found = _spellings(table).get(bare(name), {})
    if language in found:
        return name
    return next((usual(row, language) for row in found.values()), None)


def usual(row: Words, language: Language) -> str:
    return row[language].partition("|")[0]


@cache
def _spellings(table: tuple[Words, ...]) -> dict[str, dict[Language, Words]]:
    found: dict[str, dict[Language, Words]] = {}
    for row in table:
        for language in LANGUAGES:
            for name in row[language].split("|"):
                found.setdefault(bare(name), {}).setdefault(language, row)
    return found
