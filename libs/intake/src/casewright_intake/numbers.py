"""Numbers with a decimal point or comma, thousands separators and currencies.

price-parser guesses where this refuses, and drops signs. Babel needs a locale, and no currency.
"""

import re
import unicodedata
from decimal import Context, Decimal
from typing import Literal

from casewright_intake.text import quoted

DecimalMark = Literal["point", "comma"]

_CHARS_MAX = 60
_SIGNS = "$¢£¤¥\u20a0-\u20c0฿"
# Codes are listed, because any three letters would let "max 500" and "5 MIO" pass as amounts.
_CODES = (
    "USD EUR GBP JPY CNY RMB CHF CAD AUD NZD HKD SGD TWD KRW INR IDR MYR THB PHP VND PKR BDT SEK"
    " NOK DKK ISK PLN CZK HUF RON BGN RSD RUB UAH TRY ILS AED SAR QAR KWD EGP MAD ZAR NGN KES BRL"
    " MXN ARS CLP COP PEN euros euro dollars kr zł kč ft lei fr rs руб грн 元 円 원"
)
_CURRENCY = rf"(?:(?:US|AU|CA|NZ|HK|NT|MX|CN|[ACRS])?[{_SIGNS}]|(?:{'|'.join(_CODES.split())})\.?)"
_NUMBER = re.compile(
    rf"(?P<before>[-+(]?) *(?:{_CURRENCY} *)?(?P<inner>[-+(]?) *"
    r"(?P<digits>[.,]?[0-9](?:[0-9.,'’ ]*[0-9])?)(?:[.,]-|\.)?(?P<exponent>e[-+]?[0-9]{1,2})?"
    rf" *(?P<after>[-)]?) *(?:{_CURRENCY})?(?P<last>\)?)",
    re.IGNORECASE,
)


def _digits_pattern(mark: str, separators: str) -> re.Pattern[str]:
    thousands = rf"[1-9]\d{{0,2}}(?P<separator>[{separators}])\d{{3}}(?:(?P=separator)\d{{3}})*"
    lakhs = r"|[1-9]\d?(?:,\d\d)+,\d{3}" if "," in separators else ""
    return re.compile(rf"(?P<whole>\d*|{thousands}{lakhs})(?:[{mark}](?P<fraction>\d+))?")


_DIGITS = {"point": _digits_pattern(".", ",'’ "), "comma": _digits_pattern(",", ".'’ ")}


def number_readings(text: str) -> dict[str, Decimal]:
    """What a number means under each decimal mark that it allows. A currency is dropped.

    It may be written `1234.5`, `1,234.50`, `1.234,50`, `1 234,5`, `1'234.50`, `$12`, `12 EUR`,
    `(12.00)`, `12-` or `1.2e3`.
    """
    plain = unicodedata.normalize("NFKC", text).strip().replace("−", "-").replace("–", "-")
    found = _NUMBER.fullmatch(plain) if len(plain) <= _CHARS_MAX else None
    signs = "".join(found.group("before", "inner", "after", "last")) if found else ""
    readings = {}
    if found and signs in ("", "+", "-", "()"):
        sign = "-" if signs in ("-", "()") else ""
        for mark, pattern in _DIGITS.items():
            if parts := pattern.fullmatch(found["digits"]):
                whole = re.sub(r"\D", "", parts["whole"])
                number = f"{sign}{whole}.{parts['fraction'] or ''}{found['exponent'] or ''}"
                readings[mark] = Decimal(format(_without_float_noise(Decimal(number)), "f"))
    if not readings:
        raise ValueError(f"{quoted(text)} is not a number. Write it like 1234.50.")
    if found and found["exponent"] and "." in found["digits"] and "point" in readings:
        return {"point": readings["point"]}  # Nobody groups thousands in 1.234e3.
    return readings


def _without_float_noise(number: Decimal) -> Decimal:
    """598.8099999999999 is how a program that counts in binary prints 598.81."""
    if len(number.as_tuple().digits) not in (16, 17) or number == int(number):
        return number
    rounded = number.normalize(Context(prec=15))
    return rounded if len(rounded.as_tuple().digits) <= 12 else number


def parse_decimal(text: str, decimal: DecimalMark | None = None) -> Decimal:
    """Raise ValueError, with a message for the user, unless the text is one number."""
    readings = number_readings(text)
    if decimal in readings:
        return readings[decimal]
    first, *others = dict.fromkeys(readings.values())
    if others:
        raise ValueError(
            f"{quoted(text)} could be {first} or {others[0]}. Write it without a thousands"
            " separator, and with fewer or more than three decimals."
        )
    return first
