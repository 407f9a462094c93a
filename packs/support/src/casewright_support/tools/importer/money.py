"""Whether a total, as it is written, is that many of the order's currency."""

import re
import unicodedata
from decimal import Decimal

from babel.numbers import get_currency_precision, is_currency

from casewright_intake.numbers import number_readings
from casewright_intake.table_parsing.cells import as_shown
from casewright_intake.table_parsing.grid import NumberCell
from casewright_intake.text import quoted
from casewright_intake.words import snake_case

_DOLLARS = "USD CAD AUD NZD HKD SGD TWD MXN ARS CLP COP BRL UYU DOP JMD TTD BBD BSD BZD XCD FJD NAD"
_MEANINGS = {
    "$ dollars": _DOLLARS,
    "us$": "USD",
    "a$ au$": "AUD",
    "c$ ca$": "CAD NIO",
    "nz$": "NZD",
    "hk$": "HKD",
    "nt$": "TWD",
    "mx$": "MXN",
    "r$": "BRL",
    "s$": "SGD",
    "€ euro euros": "EUR",
    "£ pounds": "GBP EGP GIP",
    "¥": "JPY CNY",
    "円 yen": "JPY",
    "cn¥ rmb": "CNY",
    "元": "CNY TWD HKD",
    "₩ 원": "KRW",
    "₹": "INR",
    "rs": "INR PKR LKR NPR",
    "kr": "SEK NOK DKK ISK",
    "fr": "CHF XOF XAF XPF",
    "zł": "PLN",
    "kč": "CZK",
    "ft": "HUF",
    "lei": "RON MDL",
    "₽ руб": "RUB BYN",
    "₴ грн": "UAH",
    "₺": "TRY",
    "₪": "ILS",
    "฿": "THB",
    "₫": "VND",
    "₱": "PHP",
    "₦": "NGN",
}
_SIGNS = {sign: codes.split() for signs, codes in _MEANINGS.items() for sign in signs.split()}
_WORDS = frozenset({"all", "top", "cup", "gel", "mop", "sos", "bob", "bam", "tot"})
_MARK = re.compile(r"[a-z]{0,2}[$¥]|[¢£¤฿\u20a0-\u20c0]|[^\W\d_]{2,}|[元円원]")
_OTHER_UNIT = re.compile(
    r"(?:^|_)(?:cents?|ct|c|pence|pennies|p|paise|fils|öre|øre|rappen|centavos|centimes|minor"
    r"|subunits?|micros|k|m|thousands?|millions?|x?1?_?000s?|x?100)(?:_|$)"
)


def money_fault(
    header: str, cell: str, total: Decimal, currency: str | None, has_decimal_mark: bool
) -> str | None:
    shown = as_shown(cell).strip()
    if "¢" in header + shown or _OTHER_UNIT.search(snake_case(header)):
        return (
            f"{quoted(shown)} under {quoted(header)} is not in whole units of a currency."
            " Write 389.00 for 38900 cents, and head the column `total`."
        )
    if currency is None:
        return None
    for text in (shown, header):
        if _names_another(text, currency):
            return (
                f"{quoted(shown)} under {quoted(header)} is not in {currency}, the order's"
                " currency. Correct one of them."
            )
    if get_currency_precision(currency) == 3 and not has_decimal_mark:
        fraction = None if isinstance(cell, NumberCell) else number_readings(cell).get("comma")
        if fraction is not None and fraction < total:
            return (
                f"{quoted(shown)} could be {total} or {fraction}, since {currency} has three"
                " decimals. In desk.yaml, set `decimal: point` or `decimal: comma`."
            )
    return None


def as_money(total: Decimal, currency: str | None) -> Decimal:
    """585.4 as 585.40. It never rounds."""
    usual = total.quantize(Decimal(10) ** -get_currency_precision(currency or "USD"))
    return usual if usual == total else total


def _names_another(text: str, currency: str) -> bool:
    plain = unicodedata.normalize("NFKC", text)
    for mark in _MARK.findall(plain.casefold()):
        # Some codes are words, as in "Total (all items)".
        is_code = is_currency(mark.upper()) and (mark.upper() in plain or mark not in _WORDS)
        meant = _SIGNS.get(mark, [mark.upper()] if is_code else None)
        if meant and currency not in meant:
            return True
    return False
