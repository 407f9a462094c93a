"""The fixed sentences of letters and of the upload page's feedback."""

from casewright_contracts.languages import Words
from casewright_documents.checks import FaultKind

CLAIM_SUBJECT = Words(
    "Your claim {case_id}: what we still need from you",
    "Ihr Schadenfall {case_id}: Es fehlen noch Unterlagen",
    "Votre sinistre {case_id} : pièces à nous transmettre",
    "Su siniestro {case_id}: documentación pendiente",
)
CLAIM_OPENING = Words(
    "Thank you for telling us about the incident on {incident_date}. To carry on with your claim"
    " {case_id}, we still need the following from you:",
    "vielen Dank für Ihre Meldung zum Schaden vom {incident_date}. Damit wir Ihren Schadenfall"
    " {case_id} weiter bearbeiten können, benötigen wir noch folgende Unterlagen:",
    "Nous avons bien reçu votre déclaration concernant le sinistre du {incident_date}. Afin de"
    " poursuivre le traitement de votre dossier {case_id}, il nous manque les pièces suivantes :",
    "Gracias por comunicarnos el siniestro del {incident_date}. Para continuar con la tramitación"
    " de su expediente {case_id}, necesitamos la siguiente documentación:",
)
CLAIM_SIGNATURE = Words(
    "Your claims team",
    "Ihre Schadenabteilung",
    "Votre service sinistres",
    "Departamento de Siniestros",
)

# It follows the word for "Your".
OTHER_SUBJECT = Words(
    "{case_noun} {case_id}: what we still need from you",
    "{case_noun} {case_id}: Es fehlen noch Unterlagen",
    "{case_noun} {case_id} : pièces à nous transmettre",
    "{case_noun} {case_id}: documentación pendiente",
)
OTHER_OPENING = Words(
    "Thank you for your {case_noun} of {incident_date}. To carry on with your {case_noun}"
    " {case_id}, we still need the following from you:",
    "{your} {case_noun} {case_id} vom {incident_date} liegt uns vor. Für die weitere Bearbeitung"
    " benötigen wir noch folgende Unterlagen:",
    "Nous avons bien reçu votre {case_noun} {case_id} du {incident_date}. Afin d'en poursuivre le"
    " traitement, il nous manque les pièces suivantes :",
    "Hemos recibido su {case_noun} {case_id} del {incident_date}. Para continuar con la"
    " tramitación, necesitamos la siguiente documentación:",
)
OTHER_SIGNATURE = Words(
    "Customer service", "Ihr Kundenservice", "Votre service client", "Atención al Cliente"
)

GREETING = Words(
    "Dear {claimant},", "Guten Tag {claimant},", "Bonjour {claimant},", "Estimado/a {claimant}:"
)
GREETING_WITHOUT_NAME = Words(
    "Dear {claimant},", "Sehr geehrte Damen und Herren,", "Madame, Monsieur,", "Estimado/a cliente:"
)
NO_NAME = Words("customer", "Kundin/Kunde", "Madame, Monsieur", "cliente")
HOW_TO_SEND = Words(
    "Please reply to this message with a clear scan or photo of every page, and mention {case_id}"
    " so that we can add it to your {case_noun}.\n\n"
    "If you have already sent what we ask for, or it is hard to get, please let us know.",
    "Bitte antworten Sie auf diese Nachricht mit einem gut lesbaren Scan oder Foto jeder Seite und"
    " geben Sie dabei die Nummer {case_id} an, damit wir die Unterlagen zuordnen können.\n\n"
    "Falls Sie uns die Unterlagen bereits geschickt haben oder sie schwer zu beschaffen sind,"
    " geben Sie uns bitte kurz Bescheid.",
    "Merci de répondre à ce message en joignant un scan ou une photo lisible de chaque page, et de"
    " rappeler la référence {case_id} afin que nous puissions les ajouter à votre dossier.\n\n"
    "Si vous nous avez déjà transmis ces pièces, ou si vous avez des difficultés à les obtenir,"
    " n'hésitez pas à nous le signaler.",
    "Le rogamos que responda a este mensaje adjuntando una copia escaneada o una foto nítida de"
    " cada página e indique la referencia {case_id} para que podamos incorporarlas a su"
    " expediente.\n\n"
    "Si ya nos ha enviado esta documentación o tiene dificultades para obtenerla, no dude en"
    " comunicárnoslo.",
)
CLOSING = Words("Kind regards,", "Mit freundlichen Grüßen", "Cordialement,", "Atentamente,")

REMINDER_SUBJECT = Words(
    "Reminder: {subject}", "Erinnerung: {subject}", "Rappel : {subject}", "Recordatorio: {subject}"
)
REMINDER = Words(
    "This is a reminder: we have written before, and still await what is listed below.",
    "Zur Erinnerung: Wir hatten Ihnen bereits geschrieben. Die unten genannten Unterlagen liegen"
    " uns noch nicht vor.",
    "Sauf erreur de notre part, nous n'avons pas encore reçu les pièces demandées dans notre"
    " précédent message et rappelées ci-dessous.",
    "Le recordamos que aún no hemos recibido la documentación que le solicitamos y que se detalla"
    " a continuación.",
)
ANSWERS = {"true": Words("yes", "ja", "oui", "sí"), "false": Words("no", "nein", "non", "no")}

NOTHING_ACCEPTED = Words(
    "We cannot accept what we have so far.",
    "Die bisher eingereichten Unterlagen können wir leider nicht anerkennen.",
    "Nous ne pouvons pas accepter les documents reçus jusqu'à présent.",
    "No podemos aceptar la documentación recibida hasta ahora.",
)
SENT_IS_REFUSED = Words(
    "We cannot accept the {sent}: {reason}",
    "Das {sent} können wir leider nicht anerkennen: {reason}",
    "Nous ne pouvons pas accepter le {sent} : {reason}",
    "No podemos aceptar el {sent}: {reason}",
)
SENT_IS_BLANK = Words(
    "The {sent} is not filled in. Please fill it in and send it again.",
    "Das {sent} ist nicht ausgefüllt. Bitte füllen Sie es aus und senden Sie es uns erneut.",
    "Le {sent} n'est pas rempli. Merci de le compléter et de nous le renvoyer.",
    "El {sent} está sin rellenar. Le rogamos que lo cumplimente y nos lo envíe de nuevo.",
)
SENT_IS_MISFILED = Words(
    "The {sent} bears the number of another case.",
    "Das {sent} trägt die Nummer eines anderen Vorgangs.",
    "Le {sent} porte le numéro d'un autre dossier.",
    "El {sent} lleva el número de otro expediente.",
)

ACCEPTED_AS = Words(
    "Accepted as: {name}.",
    "Anerkannt als: {name}.",
    "Accepté comme : {name}.",
    "Aceptado como: {name}.",
)
ABOUT = Words("{name}: {note}", "{name}: {note}", "{name} : {note}", "{name}: {note}")
REFUSED = Words(
    "We have looked at it, and cannot accept it.",
    "Wir haben das Dokument geprüft und können es leider nicht anerkennen.",
    "Nous avons examiné ce document et ne pouvons pas l'accepter.",
    "Hemos revisado este documento y no podemos aceptarlo.",
)
NOT_ASKED_FOR = Words(
    "It does not seem to be one of the documents that we asked for.",
    "Diese Datei scheint keines der angeforderten Dokumente zu enthalten.",
    "Ce fichier ne semble correspondre à aucune des pièces demandées.",
    "Este archivo no parece ser ninguno de los documentos solicitados.",
)
LOCKED = Words(
    "It is protected by a password. Please send a copy without one.",
    "Die Datei ist durch ein Passwort geschützt. Bitte senden Sie uns eine Kopie ohne Passwort.",
    "Ce fichier est protégé par un mot de passe. Merci de nous envoyer une copie non protégée.",
    "El archivo está protegido con contraseña. Envíenos una copia sin ella, por favor.",
)
UNREADABLE = Words(
    "We could not read it. If it is a document, please send a sharp copy of each page.",
    "Wir konnten die Datei nicht lesen. Falls sie ein Dokument enthält, senden Sie uns bitte eine"
    " scharfe Kopie jeder Seite.",
    "Nous n'avons pas pu lire ce fichier. S'il s'agit d'un document, merci de nous envoyer une"
    " copie nette de chaque page.",
    "No hemos podido leer el archivo. Si se trata de un documento, envíenos una copia nítida de"
    " cada página, por favor.",
)
PARTLY_READ = Words(
    "We could not read all of it.",
    "Wir konnten die Datei nicht vollständig lesen.",
    "Nous n'avons pas pu lire ce fichier en entier.",
    "No hemos podido leer el archivo completo.",
)
FOR_A_PERSON = Words(
    "Someone will look at it.",
    "Wir sehen uns die Datei persönlich an.",
    "Un membre de notre équipe va l'examiner.",
    "Una persona de nuestro equipo lo revisará.",
)
SET_ASIDE = {
    "blank": Words(
        "It is not filled in. Please fill it in and send it again.",
        "Das Dokument ist nicht ausgefüllt. Bitte füllen Sie es aus und senden Sie es uns erneut.",
        "Ce document n'est pas rempli. Merci de le compléter et de nous le renvoyer.",
        "Este documento está sin rellenar. Cumpliméntelo y envíenoslo de nuevo, por favor.",
    ),
    "mention": Words(
        "It speaks of a document, but is not that document. Please send the document.",
        "Das Dokument wird darin nur erwähnt. Bitte senden Sie uns das Dokument selbst.",
        "Le document y est seulement mentionné. Merci de nous envoyer le document lui-même.",
        "El archivo solo menciona el documento. Envíenos el propio documento, por favor.",
    ),
    "misfiled": Words(
        "It bears the number of another case.",
        "Das Dokument trägt die Nummer eines anderen Vorgangs.",
        "Ce document porte le numéro d'un autre dossier.",
        "Este documento lleva el número de otro expediente.",
    ),
    "doubtful": Words(
        "We could not tell whether it is what we asked for, so someone will look at it."
        " If you have a clearer or fuller copy, please send it.",
        "Wir konnten nicht erkennen, ob es sich um das angeforderte Dokument handelt, und sehen es"
        " uns persönlich an. Falls Sie eine besser lesbare oder vollständigere Kopie haben, senden"
        " Sie uns diese bitte zu.",
        "Nous n'avons pas pu déterminer s'il s'agit de la pièce demandée : un membre de notre"
        " équipe va l'examiner. Si vous en avez une copie plus lisible ou plus complète, merci de"
        " nous l'envoyer.",
        "No hemos podido determinar si es el documento solicitado, por lo que lo revisará una"
        " persona de nuestro equipo. Si tiene una copia más nítida o completa, envíenosla.",
    ),
}
WITHOUT_VALUES: dict[FaultKind, Words] = {
    "someone_else": Words(
        "is not about you",
        "betrifft nicht Sie",
        "ne vous concerne pas",
        "no se refiere a usted",
    ),
    "other_incident": Words(
        "is about another date",
        "betrifft ein anderes Datum",
        "concerne une autre date",
        "se refiere a otra fecha",
    ),
    "expired": Words("has expired", "ist abgelaufen", "a expiré", "ha caducado"),
    "too_old": Words("is too old", "ist zu alt", "est trop ancien", "es demasiado antiguo"),
    "unreadable": Words(
        "could not be read in full",
        "war nicht vollständig lesbar",
        "n'a pas pu être lu en entier",
        "no se ha podido leer por completo",
    ),
}
