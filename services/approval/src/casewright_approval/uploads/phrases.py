"""The upload page's own words."""

from datetime import UTC, datetime

from casewright_contracts.languages import ENGLISH, LANGUAGES, Language, Words

TITLE = Words(
    "Send your documents", "Unterlagen einreichen", "Envoyez vos documents", "Envíe sus documentos"
)
STILL_NEEDED = Words(
    "We still need:", "Wir benötigen noch:", "Il nous manque encore :", "Aún necesitamos:"
)
WITH_US = Words(
    "The next step is ours",
    "Jetzt sind wir am Zug",
    "Nous prenons le relais",
    "Ahora nos toca a nosotros",
)
NOTHING_TO_DO = Words(
    "There is nothing for you to do now. We will write if we need anything else.",
    "Sie müssen im Moment nichts weiter tun. Falls wir noch etwas benötigen, melden wir uns.",
    "Vous n'avez rien à faire pour le moment. Nous vous écrirons s'il nous manque quelque chose.",
    "Por ahora no tiene que hacer nada. Le escribiremos si necesitamos algo más.",
)
CLOSED = Words(
    "This {noun} is closed",
    "Dieser Vorgang ist abgeschlossen",
    "Ce dossier est clos",
    "Este expediente está cerrado",
)
NOTHING_MORE_EVER = Words(
    "We need nothing more from you. If you think that is wrong, please answer our letter.",
    "Wir benötigen nichts weiter von Ihnen. Falls Sie das für einen Irrtum halten, antworten Sie"
    " bitte auf unsere Nachricht.",
    "Nous n'avons plus besoin d'aucun document. S'il vous semble qu'il s'agit d'une erreur, merci"
    " de répondre à notre message.",
    "No necesitamos nada más. Si cree que se trata de un error, responda a nuestro mensaje.",
)
THANKS = Words("Thank you", "Vielen Dank", "Merci", "Muchas gracias")
NOTHING_MORE = Words(
    "We need nothing more from you at the moment. You can close this page.",
    "Im Moment benötigen wir nichts weiter von Ihnen. Sie können diese Seite schließen.",
    "Nous n'avons besoin de rien d'autre pour le moment. Vous pouvez fermer cette page.",
    "Por ahora no necesitamos nada más. Ya puede cerrar esta página.",
)

SENT_SO_FAR = Words(
    "What you have sent", "Von Ihnen eingereicht", "Vos envois", "Lo que nos ha enviado"
)
A_FILE = Words("A file", "Eine Datei", "Un fichier", "Un archivo")
OUTCOMES = {
    "reading": Words("Being read", "Wird gelesen", "Lecture en cours", "En lectura"),
    "accepted": Words("Accepted", "Anerkannt", "Accepté", "Aceptado"),
    "partly_accepted": Words(
        "Partly accepted", "Teilweise anerkannt", "Accepté en partie", "Aceptado en parte"
    ),
    "not_accepted": Words("Not accepted", "Nicht anerkannt", "Non accepté", "No aceptado"),
    "received": Words("Received", "Eingegangen", "Reçu", "Recibido"),
}
A_FEW_SECONDS = Words(
    "This takes a few seconds.",
    "Das dauert einige Sekunden.",
    "Cela prend quelques secondes.",
    "Solo tardará unos segundos.",
)
LOOK_AGAIN = Words(
    "Look again", "Seite aktualisieren", "Actualiser la page", "Actualizar la página"
)
SLOW = Words(
    "It takes longer than usual to read. We will write if it does not do.",
    "Das Lesen dauert länger als üblich. Falls die Datei nicht ausreicht, melden wir uns.",
    "La lecture prend plus de temps que d'habitude. Nous vous écrirons si ce fichier ne convient"
    " pas.",
    "La lectura está tardando más de lo habitual. Le escribiremos si el archivo no es válido.",
)
NAME_HIDDEN = Words(
    "Its name is hidden here to keep it private.",
    "Der Dateiname wird zum Schutz Ihrer Daten nicht angezeigt.",
    "Son nom est masqué par souci de confidentialité.",
    "Su nombre se oculta por motivos de privacidad.",
)
_SENT_ON = Words(
    "Sent on {day}, {time} UTC",
    "Eingereicht am {day} um {time} Uhr (UTC)",
    "Envoyé le {day} à {time} (UTC)",
    "Enviado el {day} a las {time} (UTC)",
)

CHOOSE = Words(
    "Choose photos or files",
    "Fotos oder Dateien auswählen",
    "Choisissez des photos ou des fichiers",
    "Elija fotos o archivos",
)
ADD_MORE = Words(
    "Add more photos or files",
    "Weitere Fotos oder Dateien hinzufügen",
    "Ajoutez d'autres photos ou fichiers",
    "Añada más fotos o archivos",
)
SEND = Words("Send", "Senden", "Envoyer", "Enviar")
SENDING = Words("Sending…", "Wird gesendet …", "Envoi en cours…", "Enviando…")
A_PHOTO_IS_FINE = Words(
    "A scan or a sharp photo of the whole page is fine.",
    "Ein Scan oder ein scharfes Foto der ganzen Seite genügt.",
    "Un scan ou une photo nette de la page entière suffit.",
    "Basta con una copia escaneada o una foto nítida de la página completa.",
)
LIMITS = Words(
    "Please send up to {files} files at a time, each up to {each} MB and together up to {all} MB.",
    "Sie können bis zu {files} Dateien auf einmal senden, mit höchstens {each} MB je Datei und"
    " {all} MB insgesamt.",
    "Vous pouvez envoyer jusqu'à {files} fichiers à la fois, de {each} Mo chacun et {all} Mo au"
    " total au maximum.",
    "Puede enviar hasta {files} archivos a la vez, con un máximo de {each} MB por archivo y"
    " {all} MB en total.",
)

FAILED = Words(
    "That did not work",
    "Das hat leider nicht geklappt",
    "L'opération n'a pas abouti",
    "No se ha podido completar",
)
BACK = Words("Back to the page", "Zurück zur Seite", "Revenir à la page", "Volver a la página")
NOT_SENT = Words(
    "Nothing was sent.",
    "Es wurde nichts gesendet.",
    "Rien n'a été envoyé.",
    "No se ha enviado nada.",
)
NO_FILE = Words(
    "Please choose at least one file, and no empty one.",
    "Bitte wählen Sie mindestens eine Datei aus. Leere Dateien sind nicht möglich.",
    "Merci de choisir au moins un fichier. Les fichiers vides ne sont pas acceptés.",
    "Elija al menos un archivo. No se admiten archivos vacíos.",
)
TOO_OFTEN = Words(
    "That was too often in a short time. Nothing was sent. Please try again in ten minutes.",
    "Das waren zu viele Versuche in kurzer Zeit. Es wurde nichts gesendet. Bitte versuchen Sie es"
    " in zehn Minuten erneut.",
    "Trop de tentatives en peu de temps. Rien n'a été envoyé. Merci de réessayer dans dix minutes.",
    "Demasiados intentos en poco tiempo. No se ha enviado nada. Inténtelo de nuevo dentro de diez"
    " minutos.",
)
FULL = Words(
    "This link cannot take that many more files. Please answer our letter instead.",
    "Über diesen Link können Sie nicht mehr so viele Dateien senden. Bitte antworten Sie"
    " stattdessen auf unsere Nachricht.",
    "Ce lien ne peut plus recevoir autant de fichiers. Merci de répondre plutôt à notre message.",
    "Este enlace ya no admite tantos archivos. Envíelos en respuesta a nuestro mensaje.",
)
AWAY = Words(
    "Something went wrong on our side. Please try again in a few minutes.",
    "Bei uns ist ein Fehler aufgetreten. Bitte versuchen Sie es in einigen Minuten erneut.",
    "Une erreur s'est produite de notre côté. Merci de réessayer dans quelques minutes.",
    "Se ha producido un error en nuestro sistema. Inténtelo de nuevo dentro de unos minutos.",
)
DEAD_LINK = Words(
    "This link does not work",
    "Dieser Link funktioniert nicht",
    "Ce lien ne fonctionne pas",
    "Este enlace no funciona",
)
WHY_DEAD = Words(
    "It may have expired, or a part of it may be missing. Use the link in our latest letter, or"
    " answer that letter.",
    "Möglicherweise ist er abgelaufen oder unvollständig. Bitte verwenden Sie den Link aus unserer"
    " letzten Nachricht oder antworten Sie auf diese.",
    "Il a peut-être expiré ou est incomplet. Utilisez le lien de notre dernier message, ou"
    " répondez à ce message.",
    "Puede que haya caducado o esté incompleto. Utilice el enlace de nuestro último mensaje o"
    " responda a ese mensaje.",
)
A_CASE = Words("case", "Vorgang", "dossier", "expediente")


def sent_on(moment: datetime) -> Words:
    utc = moment.astimezone(UTC)
    return _SENT_ON.fill(day=utc.date(), time=f"{utc:%H:%M}")


def of_browser(accept_language: str) -> Language:
    """For a link that leads to no case. Browsers list the preferred language first."""
    asked = (each.strip()[:2].lower() for each in accept_language.split(","))
    return next((known for each in asked for known in LANGUAGES if known == each), ENGLISH)
