"""Which statuses mean that a case is closed.

A status is closed if it begins with a word such as `Closed`, `Settled`, `Paid`, `Withdrawn` or
`Denied`. One that could be either, such as `Denied - under appeal`, stops the import until
desk.yaml says, as in `statuses: {Part paid: open, X9: closed}`. Any other is open.
"""

import re
from collections.abc import Mapping

from casewright_claims.types.text import bare, folded
from casewright_intake.faults import Faults
from casewright_intake.text import quoted
from casewright_intake.yaml_files import Yaml, YamlMap

KEY = "statuses"

_CLOSED_WORDS = """
    closed settled withdrawn denied declined rejected refused repudiated cancelled
    canceled paid void voided finalised finalized complete completed resolved archived
    abandoned lapsed finished geschlossen abgeschlossen erledigt abgelehnt storniert
    reguliert zurückgezogen bezahlt clos clôturé fermé réglé refusé annulé cerrado
    cerrada rechazado anulado chiuso chiusa gesloten afgewezen afgehandeld 已结案 结案 已关闭
    已撤案 拒赔
"""
_CLOSED = frozenset(_CLOSED_WORDS.split())
_NOT_CLOSED = frozenset({"not", "open", "reopened", "reopen", "nicht", "non"})
_OPEN_WORDS = """
    opened new active pending awaiting waiting progress review reviewing investigation
    investigating hold outstanding incomplete submitted received registered notified
    reported ongoing live assigned processing assessment appeal appealed disputed
    litigation part partly partial partially interim offen neu bearbeitung ouvert cours
    abierto pendiente aperto 处理中
"""
_OPEN = _NOT_CLOSED | frozenset(_OPEN_WORDS.split())
_FILLERS = frozenset({"claim", "case", "file", "application", "request", "fully"})


def read_statuses(name: str, document: Yaml) -> dict[str, bool]:
    """The desk's own word on whether each status is closed. `document` is all of desk.yaml."""
    if not isinstance(document, YamlMap) or (given := document.get(KEY)) is None:
        return {}
    faults, own = Faults(name), {}
    if not isinstance(given, YamlMap):
        faults.add(document.lines.get(KEY), f"`{KEY}` takes pairs, like `{KEY}: {{Paid: closed}}`.")
        given = YamlMap()
    for status, meaning in given.items():
        if isinstance(meaning, str) and folded(meaning) in ("open", "closed"):
            own[bare(status)] = folded(meaning) == "closed"
        else:
            faults.add(given.lines.get(status), f"{quoted(status)} must be `open` or `closed`.")
    faults.raise_any()
    return own


def is_closed(status: str, own: Mapping[str, bool]) -> bool | None:
    """None if it could be either, such as `Denied - under appeal` or `Documents rejected`."""
    if bare(status) in own:
        return own[bare(status)]
    words = [word for word in _words(status) if word not in _FILLERS and not word.isdecimal()]
    if not _CLOSED.intersection(words):
        return False
    if words[0] == "closed" and "reopened" not in words:
        return True
    if words[0] in _CLOSED and not _OPEN.intersection(words):
        return True
    return False if words[0] in _NOT_CLOSED or "reopened" in words else None


def is_known(status: str, own: Mapping[str, bool]) -> bool:
    return bare(status) in own or any(w in _OPEN or w in _CLOSED for w in _words(status))


def _words(status: str) -> list[str]:
    return re.findall(r"[^\W_]+", re.sub(r"\bre[- ]open", "reopen", folded(status)))
