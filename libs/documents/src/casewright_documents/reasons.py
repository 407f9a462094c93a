"""What a customer is told of a document that does not count.

Outside English the subject is always "the document", so that no ending depends on the gender of a
document's name.
"""

from casewright_contracts.languages import Words

_KINDS = (
    Words("passport", "Reisepass", "passeport", "pasaporte"),
    Words("driving licence", "Führerschein", "permis de conduire", "permiso de conducir"),
    Words("electricity bill", "Stromrechnung", "facture d'électricité", "factura de la luz"),
    Words("gas bill", "Gasrechnung", "facture de gaz", "factura del gas"),
    Words("water bill", "Wasserrechnung", "facture d'eau", "factura del agua"),
)
_SENT = Words(
    "{label} that you sent", "eingereichte Dokument", "document envoyé", "documento enviado"
)
_KIND_SENT = Words(
    "{label} that you sent",
    "eingereichte Dokument ({label})",
    "document envoyé ({label})",
    "documento enviado ({label})",
)


def sent(label: str) -> Words:
    """Follows "the". It stands below the requirement's name, so only a narrower kind is named."""
    kind = next((each for each in _KINDS if each.en == label), None)
    return _KIND_SENT.fill(label=kind) if kind else _SENT.fill(label=label)


SENT_HAS_FAULT = Words(
    "The {sent} {fault}.", "Das {sent} {fault}.", "Le {sent} {fault}.", "El {sent} {fault}."
)
IT_HAS_FAULT = Words(
    "It {fault}.", "Das Dokument {fault}.", "Ce document {fault}.", "Este documento {fault}."
)

# Each of these completes the two above.
UNCLEAR_WHOSE = Words(
    "does not show clearly whose it is",
    "lässt nicht eindeutig erkennen, zu wem es gehört",
    "n'indique pas clairement à qui il appartient",
    "no indica con claridad a quién pertenece",
)
SOMEONE_ELSE = Words(
    "is about someone else",
    "betrifft eine andere Person",
    "concerne une autre personne",
    "corresponde a otra persona",
)
OTHER_VEHICLE = Words(
    "is about a different vehicle",
    "betrifft ein anderes Fahrzeug",
    "concerne un autre véhicule",
    "corresponde a otro vehículo",
)
OTHER_REFERENCE = Words(
    "is about a different vehicle or reference",
    "betrifft ein anderes Fahrzeug oder eine andere Referenznummer",
    "concerne un autre véhicule ou une autre référence",
    "corresponde a otro vehículo o a otra referencia",
)
OTHER_INCIDENT = Words(
    "is about an {what} on {theirs}, not {ours}",
    "betrifft ein Ereignis vom {theirs}, nicht vom {ours}",
    "concerne un événement du {theirs}, et non du {ours}",
    "se refiere a un suceso del {theirs}, no del {ours}",
)
OTHER_DAY = Words(
    "does not give the date {ours}, but {theirs}",
    "nennt nicht den {ours}, sondern den {theirs}",
    "ne mentionne pas le {ours}, mais le {theirs}",
    "no indica la fecha del {ours}, sino la del {theirs}",
)
EXPIRED = Words(
    "expired on {day}", "ist am {day} abgelaufen", "a expiré le {day}", "caducó el {day}"
)
MAY_HAVE_EXPIRED = Words(
    "may have expired: its expiry date could not be read",
    "ist möglicherweise abgelaufen: Das Ablaufdatum war nicht lesbar",
    "a peut-être expiré : sa date d'expiration est illisible",
    "podría estar caducado: no hemos podido leer la fecha de caducidad",
)
NO_DATE = Words(
    "has no date that could be read",
    "enthält kein lesbares Datum",
    "ne comporte aucune date lisible",
    "no tiene ninguna fecha legible",
)
NO_PERIOD = Words(
    "has no period that could be read",
    "enthält keinen lesbaren Zeitraum",
    "ne comporte aucune période lisible",
    "no indica ningún periodo legible",
)
NOT_TOLD_APART = Words(
    "has no date or period that tells it from the others",
    "lässt sich ohne Datum oder Zeitraum nicht von den anderen unterscheiden",
    "ne comporte ni date ni période qui le distingue des autres",
    "no tiene fecha ni periodo que lo distinga de los demás",
)
DATED_TOO_EARLY = Words(
    "is dated {day}, which is too old",
    "stammt vom {day} und ist damit zu alt",
    "date du {day} et est donc trop ancien",
    "es del {day}, por lo que es demasiado antiguo",
)
ENDED_TOO_EARLY = Words(
    "is for a period that ended on {day}, which is too old",
    "reicht nur bis zum {day} und ist damit zu alt",
    "porte sur une période qui a pris fin le {day} et est donc trop ancien",
    "corresponde a un periodo que terminó el {day}, por lo que es demasiado antiguo",
)

SEND_YOUR_OWN = Words(
    "Please send your own.",
    "Bitte senden Sie uns Ihr eigenes.",
    "Merci de nous envoyer le vôtre.",
    "Le rogamos que nos envíe el suyo.",
)
SEND_A_VALID_ONE = Words(
    "Please send one that is still valid.",
    "Bitte senden Sie uns ein gültiges Dokument.",
    "Merci de nous envoyer un document en cours de validité.",
    "Le rogamos que nos envíe uno en vigor.",
)
SEND_A_NEWER_ONE = Words(
    "Please send one from {day} or later.",
    "Bitte senden Sie uns ein Dokument vom {day} oder später.",
    "Merci de nous envoyer un document daté du {day} ou plus récent.",
    "Le rogamos que nos envíe uno con fecha del {day} o posterior.",
)

WE_NEED = Words(
    "We need {wanted}.",
    "Wir benötigen {wanted}.",
    "Il nous faut {wanted}.",
    "Necesitamos {wanted}.",
)
DIFFERENT_ONES = Words(
    "{count} different ones",
    "{count} verschiedene Nachweise",
    "{count} justificatifs différents",
    "{count} justificantes distintos",
)
WITH_NO_GAP = Words(
    "{length} with no gap",
    "Nachweise, die {length} lückenlos abdecken",
    "des justificatifs couvrant {length} sans interruption",
    "justificantes que cubran {length} sin interrupción",
)
UP_TO = Words(
    "{wanted}, up to {day} or later",
    "{wanted} und mindestens bis zum {day} reichen",
    "{wanted}, au moins jusqu'au {day}",
    "{wanted}, al menos hasta el {day}",
)
NO_OLDER = Words(
    "no older than {length}",
    "nicht älter als {length}",
    "datant de {length} au plus",
    "con una antigüedad máxima de {length}",
)
MUST_BE_NO_OLDER = Words(
    "It must be no older than {length}.",
    "Das Dokument darf nicht älter als {length} sein.",
    "Le document doit dater de {length} au plus.",
    "El documento debe tener una antigüedad máxima de {length}.",
)
SEND_YOUR_OWN_COVERING = Words(
    "Please send your own, covering {wanted}.",
    "Bitte senden Sie uns auf Ihren Namen ausgestellte {wanted}.",
    "Merci de nous envoyer, à votre nom, {wanted}.",
    "Le rogamos que nos envíe, a su nombre, {wanted}.",
)
ALL_END_TOO_EARLY = Words(
    "What you sent ends on {day}, which is too old.",
    "Ihre Unterlagen reichen nur bis zum {day} und sind damit zu alt.",
    "Vos documents s'arrêtent au {day} et sont donc trop anciens.",
    "Sus documentos solo llegan hasta el {day}, por lo que son demasiado antiguos.",
)
STILL_MISSING = Words(
    "The {label} for {periods} is still missing.",
    "Es fehlt noch der Nachweis für {periods}.",
    "Il nous manque encore le justificatif pour {periods}.",
    "Aún nos falta el justificante que cubra {periods}.",
)
SENT_TWICE = Words(
    "The same one was sent more than once, and counts once.",
    "Dasselbe Dokument wurde mehrfach eingereicht und zählt nur einmal.",
    "Le même document a été envoyé plusieurs fois et ne compte qu'une fois.",
    "El mismo documento se ha enviado varias veces y solo cuenta una.",
)
SINCE = Words(
    "{wanted} from {day} or later",
    "{wanted} vom {day} oder später",
    "{wanted}, datés du {day} ou plus récents",
    "{wanted}, con fecha del {day} o posterior",
)
HAVE_NONE = Words(
    "We need {wanted}, and have none.",
    "Wir benötigen {wanted}. Bisher liegt uns keiner vor.",
    "Il nous faut {wanted}. Nous n'en avons aucun pour l'instant.",
    "Necesitamos {wanted}. Por ahora no tenemos ninguno.",
)
HAVE_SOME = Words(
    "We need {wanted}, and have {have}{dated}.",
    "Wir benötigen {wanted}. Bisher haben wir {have} erhalten{dated}.",
    "Il nous faut {wanted}. Nous en avons reçu {have} pour l'instant{dated}.",
    "Necesitamos {wanted}. Por ahora hemos recibido {have}{dated}.",
)
DATED = Words(", dated {days}", " (vom {days})", " (du {days})", " (del {days})")
MORE = Words("{count} more", "{count} weitere", "{count} autres", "{count} más")
