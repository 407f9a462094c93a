"""Which tickets the rules settle, and which go to a person."""

from collections.abc import Iterator
from dataclasses import replace

from casewright_contracts.observed import Observed
from casewright_support.logic.findings import TicketFinding, for_person, routed, undecided
from casewright_support.logic.orders import about_order
from casewright_support.types.matters import LABELS, Matter, Understanding
from casewright_support.types.reads import ROUTE_TICKET
from casewright_support.types.result import Code, Judged
from casewright_support.types.routes import NONE, ORDER, OTHER, QUESTION, route_for, spelling
from casewright_support.types.ticket import Ticket

QUOTE_LETTERS_MIN = 4

_NO_ROUTE = "No route clearly fits the ticket."
_NO_REPLY = (Matter.THANKS, Matter.AUTOMATIC)
_ON_ORDER = (Matter.WHERE_IS_IT, Matter.CANCEL)
_SETTLED = (*_ON_ORDER, *_NO_REPLY, Matter.QUESTION)
_URGENCIES = {
    "safety": "somebody may be in danger",
    "legal": "it may threaten legal steps",
    "privacy": "a request about personal data has a deadline",
}


def understood(seen: Observed, judged: Judged | None) -> Understanding:
    """A handler's word stands above the classifier's, and a model's only where that is unsure."""
    about, ruled = seen.read(ROUTE_TICKET()).about, seen.case(Ticket).matter
    if ruled:
        urgent = () if ruled in _SETTLED else tuple(u for u in about.urgent if u != "privacy")
        about = Understanding(matters=(ruled,), sure=True, urgent=urgent)
    elif judged and not about.sure:
        matters = tuple(dict.fromkeys(judged.matters))
        changes = {
            "matters": matters,
            "sure": True,
            "general": False,
            "maybe": tuple(each for each in about.maybe if each not in matters),
            "urgent": (*about.urgent, *judged.urgent),
        }
        about = about.model_copy(update=changes)
    urgencies = {*about.urgent, *(["privacy"] if Matter.PRIVACY in about.matters else [])}
    return about.model_copy(update={"urgent": tuple(u for u in _URGENCIES if u in urgencies)})


def judgement_fault(judged: Judged, seen: Observed) -> str | None:
    ticket, quote = seen.case(Ticket), _plain(judged.quote)
    if understood(seen, None).sure:
        return "The ticket's matter is known already."
    if sum(map(str.isalpha, quote)) < QUOTE_LETTERS_MIN:
        return "The quotation is too short."
    if quote not in _plain(f"{ticket.subject} {ticket.body}"):
        return "The quotation is not in the ticket. Copy the sender's own words exactly."
    return None


def route_of(seen: Observed, about: Understanding) -> str:
    """A desk's own routes replace the built-in ones, and may be in any language.

    A route named `order` or `question` follows the built-in rules. Any other gives the decision
    `ROUTED`. A ticket that fits none goes to `order` if it is about an order, and otherwise to
    `other`.
    """
    routing, ticket = seen.read(ROUTE_TICKET()), seen.case(Ticket)
    usual = route_for(about)
    if usual == NONE and _obstacle(about, ticket):
        usual = None
    if not routing.own_routes:
        return usual or (ORDER if routing.names_order else OTHER)

    own, order = routing.route, spelling(ORDER, routing.routes)
    told = bool(ticket.matter or ticket.automatic)
    if usual == NONE and (told or (own or ORDER).casefold() in (ORDER, QUESTION)):
        return NONE
    if told and usual and (ruled := spelling(usual, routing.routes)):
        return ruled
    if not own and order and (routing.names_order or (about.sure and usual == ORDER)):
        return order
    return own or OTHER


def is_for_articles(seen: Observed, about: Understanding) -> bool:
    """Whether an article may answer it. A desk's own routes know its questions best."""
    if about.urgent or about.foreign:
        return False
    routing = seen.read(ROUTE_TICKET())
    if routing.own_routes or not about.sure or about.matters == (Matter.QUESTION,):
        return True
    return about.general and not routing.names_order


def finding_on(route: str, seen: Observed, about: Understanding) -> TicketFinding:
    """On the route `question`, what holds if no article answers."""
    ticket, kind = seen.case(Ticket), route.casefold()
    obstacle, main = _obstacle(about, ticket), next(iter(about.matters), None)
    if kind == NONE and main in _NO_REPLY and not obstacle:
        return TicketFinding(
            Code.NO_REPLY_NEEDED, f"The ticket is {LABELS[main]}, and needs no reply."
        )
    if kind == ORDER and main in _ON_ORDER and not obstacle:
        return about_order(seen, cancel=main == Matter.CANCEL)
    if kind == QUESTION and is_for_articles(seen, about):
        return undecided("No article answers the question.")
    own = seen.read(ROUTE_TICKET()).own_routes and kind not in (ORDER, QUESTION, OTHER, NONE)
    if (own or (kind in ("billing", "bug") and len(about.matters) < 2)) and not about.urgent:
        return routed(route)
    if obstacle or main is None or main == Matter.OTHER:
        return obstacle or undecided(_NO_ROUTE)
    return for_person(f"The ticket is about {LABELS[main]}, which a person answers.")


def with_cautions(
    finding: TicketFinding, seen: Observed, about: Understanding, judged: Judged | None
) -> TicketFinding:
    """With what a person should know before its reply goes out."""
    return replace(finding, cautions=(*finding.cautions, *_cautions(seen, about, judged)))


def _cautions(seen: Observed, about: Understanding, judged: Judged | None) -> Iterator[str]:
    ticket = seen.case(Ticket)
    if judged:
        yield f"A model says what it is about, from the words “{' '.join(judged.quote.split())}”."
    if about.commands:
        yield "It has words that try to instruct a program, which were ignored: read it."
    if not about.sure or about.general:
        yield "It is not certain what the ticket is about: read it."
    if about.maybe:
        yield f"It may also be about {_listed(about.maybe)}: read it."
    if ticket.sent_by:
        yield f"It was sent by {ticket.sent_by}, and asks for a reply to {ticket.from_email}."
    if ticket.characters_cut:
        yield f"The ticket is long: {ticket.characters_cut:,} characters were cut."


def _obstacle(about: Understanding, ticket: Ticket) -> TicketFinding | None:
    """Why no rule may settle it, whatever its main matter."""
    subject = f"about {_listed(about.matters)}"
    if about.urgent:
        why = ", and ".join(_URGENCIES[each] for each in about.urgent)
        return for_person(f"Urgent: {why}." + (f" The ticket is {subject}." * bool(about.matters)))
    if about.foreign:
        return undecided("The ticket is not in English.")
    if not about.matters:
        said = any(map(str.isalpha, ticket.subject + ticket.body))
        return undecided(_NO_ROUTE if said else "The ticket says nothing to go by.")
    if len(about.matters) > 1:
        return for_person(f"The ticket has more than one matter. It is {subject}.")
    if about.hedged and about.matters[0] in _ON_ORDER:
        return for_person("The ticket speaks of cancelling, but does not plainly ask for it.")
    if not about.sure and about.matters[0] in _SETTLED:
        return undecided(f"The ticket may be {subject}, but that is not certain.")
    # What was cut may take it back, or ask for something after all.
    if ticket.characters_cut and about.matters[0] in (Matter.CANCEL, Matter.THANKS):
        return undecided("The ticket is too long to be read whole.")
    return None


def _listed(matters: tuple[Matter, ...]) -> str:
    return " and about ".join(LABELS[each] for each in matters)


def _plain(text: str) -> str:
    return " ".join(text.casefold().replace("’", "'").split())
