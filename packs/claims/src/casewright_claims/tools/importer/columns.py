"""The columns of a table of cases, and the headers that other systems give them.

Only `case_id`, `policy_id` and `incident_date` must exist, and only `case_id` must be filled. An
optional `version` is the least version to give the case, for a system that counts them.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

from casewright_claims.logic.letter import OTHER_NAMES
from casewright_claims.tools.importer.settings import Settings
from casewright_claims.types.claim import OWN_FIELDS, Claim
from casewright_claims.types.policy import FactKind
from casewright_contracts.imports import ImportField
from casewright_intake.columns import Column
from casewright_intake.table_parsing.layout import Layout
from casewright_intake.words import match_key, snake_case

_COLUMNS = (
    Column("case_id", "id", filled=True, key=True),
    Column("version", "integer"),
    Column("status"),
    Column("policy_id", "id", required=True),
    Column("policy_version", "id"),
    Column("incident_date", "date", required=True),
    Column("region", "id"),
    Column("claimant"),
    Column("claimant_email", "id"),
    Column("insured_ref", "id"),
    Column("received_documents"),
)
_ID_WORDS = ("id", "no", "nr", "number", "ref", "reference")
_USUAL = {
    "case_id": ", ".join(f"{noun} {word}" for noun in ("claim", "case") for word in _ID_WORDS)
    + ", claim #, case #, schadennummer, schaden-nr, numéro de sinistre, número de siniestro",
    "status": "claim status, case status, file status, application status, current status, statut",
    "incident_date": "date of loss, loss date, accident date, date of accident, date of incident,"
    " date of event, event date, dol, schadendatum, schadentag, date du sinistre,"
    " fecha del siniestro",
    "claimant": "claimant name, customer name, applicant name, client name, client, full name,"
    " policyholder, policyholder name, insured name, kunde, versicherungsnehmer, assuré, asegurado",
    "claimant_email": "email address, customer email, claimant email address, applicant email,"
    " customer email address, client email, policyholder email, insured email, contact email,"
    " e-mail-adresse, courriel, correo electrónico",
    "insured_ref": "registration, vehicle registration, registration number, registration no,"
    " vehicle reg, reg no, reg, vrm, number plate, licence plate, license plate, plate, vin,"
    " kennzeichen, immatriculation, matrícula",
    "received_documents": "documents received, docs received, received docs, documents in, docs in,"
    " documents on file, docs on file, documents provided, documents submitted, documents supplied",
    "amount": "claim amount, amount claimed, claimed amount, total claim amount, claim value,"
    " claimed, schadenhöhe, betrag, montant, importe",
    "injury": "injured, injuries, bodily injury, personal injury, anyone injured",
    "language": "lang, locale, language code, preferred language, customer language,"
    " correspondence language, sprache, korrespondenzsprache, langue, idioma",
}
USUAL_HEADERS = {name: tuple(headers.split(", ")) for name, headers in _USUAL.items()}
"""Headers that are understood without asking, the surest first. Among them are `Claim No`, `Claim
Status`, `Date of loss`, `Registration`, `Docs in` and `Amount claimed`."""

_HINTS = {
    "case_id": "file id, reference, our reference",
    "policy_id": "product, policy type, cover",
    "incident_date": "date",
    "claimant": "insured, name",
    "received_documents": "documents, docs",
}
"""These are only suggested."""

_LABELS = {
    "case_id": "Case id",
    "version": "Version of the case",
    "policy_id": "Policy or product",
    "claimant": "Customer's name",
    "claimant_email": "Customer's e-mail",
}
_VAGUE = ("name", "date", "reference")
_USUAL_FACTS: dict[str, FactKind] = {"amount": "text", "injury": "text", "language": "text"}


@dataclass(frozen=True)
class CaseColumns:
    by_field: dict[str, Column]
    """A column's own name is the one that its desk knows the field by."""
    layout: Layout
    kinds: dict[str, FactKind]
    """Of the declared columns that are facts."""

    @property
    def columns(self) -> list[Column]:
        return list(self.by_field.values())


def case_columns(settings: Settings) -> CaseColumns:
    tested = settings.policies.kinds
    kinds = {f: kind for f, kind in (_USUAL_FACTS | tested).items() if f not in OWN_FIELDS}
    columns = [*_COLUMNS, *(Column(f, kind, money=f == "amount") for f, kind in kinds.items())]
    columns = [replace(c, hints=_HINTS.get(c.name, c.name).split(", ")) for c in columns]
    # A column that was set aside under its own name is wanted once a condition tests that name.
    facts = {match_key(field) for field in tested if field not in OWN_FIELDS}
    aside = tuple(each for each in settings.layout.other_columns if match_key(each) not in facts)
    layout = replace(settings.layout, other_columns=aside)
    renamed, layout = _in_desk_words(columns, layout, settings.noun)
    return CaseColumns({c.name: r for c, r in zip(columns, renamed, strict=True)}, layout, kinds)


def case_fields(settings: Settings) -> tuple[ImportField, ...]:
    example = Claim(case_id="", case_noun=settings.noun)
    labels = _LABELS | {"incident_date": example.date_name, "insured_ref": example.reference_name}
    return tuple(
        ImportField(
            name=name,
            label=labels.get(name, name).replace("_", " ").capitalize(),
            required=column.required or column.filled,
            tested=name in settings.policies.kinds,
        )
        for name, column in case_columns(settings).by_field.items()
    )


def _in_desk_words(
    columns: Sequence[Column], layout: Layout, noun: str
) -> tuple[list[Column], Layout]:
    """Gives the columns their other names. With `case_noun: application`, these headers work:

    - for the id, `case_id`, `id` and `application_id`;
    - for the policy, `policy_id`, `product`, `case_type` and `application_type`;
    - for the date, `date`, `case_date` and `application_date`;
    - for the person, `name`, `customer`, `applicant`, `customer_name` and `applicant_name`;
    - for the address, `email`, and for an account or other reference, `reference`.

    Errors use the first of each. With `case_noun: request`, the id's header is `request_id`, and so
    on. A `when` always uses the usual names, such as `incident_date`.
    """
    own = snake_case(noun)
    others: dict[str, Sequence[str]] = {**OTHER_NAMES, "claimant_email": ("email",)}
    names: dict[str, str] = {}
    if Claim(case_id="", case_noun=noun).is_claim:
        # In an insurer's export, a bare "Date" or "Name" may be many things.
        others = {ours: [n for n in them if n not in _VAGUE] for ours, them in others.items()}
    else:
        names = {ours: them[0] for ours, them in others.items()}
        others["case_id"] = (f"{own}_id", "id")
        others["incident_date"] = (f"{own}_date", *others["incident_date"])
        others["claimant"] = (*others["claimant"], "customer_name", "applicant_name")
        others["policy_id"] = ("product", "case_type", f"{own}_type")
    mapped = set(map(match_key, layout.columns.values()))
    facts = {column.name for column in columns}
    names = {ours: name for ours, name in names.items() if name not in facts | mapped}
    spoken_for = mapped | set(map(match_key, [*facts, *layout.columns, *layout.defaults]))
    usual: Mapping[str, Sequence[str]] = USUAL_HEADERS | {
        "case_id": (*(f"{noun} {word}" for word in _ID_WORDS), *USUAL_HEADERS["case_id"]),
        "incident_date": (f"date of {noun}", *USUAL_HEADERS["incident_date"]),
    }
    renamed = []
    standing_for: dict[str, str] = {}
    for column in columns:
        name, spellings = names.get(column.name, column.name), others.get(column.name, ())
        free = [each for each in (column.name, *spellings) if match_key(each) not in mapped]
        free.sort(key=lambda each: each in (*_VAGUE, "id"))
        free += [each for each in usual.get(column.name, ()) if match_key(each) not in spoken_for]
        renamed.append(replace(column, name=name, aliases=free))
        if column.name not in layout.columns:
            standing_for |= {each: name for each in spellings if each not in facts}
        standing_for[column.name] = name
    layout = replace(
        layout,
        columns={standing_for.get(key, key): header for key, header in layout.columns.items()},
        defaults={standing_for.get(key, key): text for key, text in layout.defaults.items()},
    )
    return renamed, layout
