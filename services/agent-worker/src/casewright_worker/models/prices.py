"""What a model's tokens cost."""

import logging
from collections.abc import Callable
from decimal import ROUND_CEILING, Decimal
from functools import partial

from casewright_worker.models.endpoints import Endpoint
from casewright_worker.models.replies import Tokens
from casewright_worker.settings import Rates

Price = Callable[[Tokens], Decimal]

FREE: Rates = (Decimal(0), Decimal(0))
ASSUMED: Rates = (Decimal(10), Decimal(50))
"""For an unknown model on a provider's own host. At no price the cost budget would lapse."""

log = logging.getLogger("casewright.worker")


def price_of(endpoint: Endpoint, name: str, own: Rates | None, if_unknown: Rates | None) -> Price:
    """A model's price is the first of these that applies:

    - Its own `price` in `CASEWRIGHT_MODEL_OPTIONS`.
    - The provider's price, with its tiers, in the table that the installed genai-prices bundles.
    - `CASEWRIGHT_MODEL_PRICE`.
    - On the provider's own host, $10 in and $50 out per million tokens, with a warning in the log.
    - On any other host, nothing.
    """
    if own:
        return partial(_at_rates, own)
    listed = partial(_as_listed, endpoint.provider, name)
    try:
        if listed(Tokens(1000, 1000)):
            return listed
    except LookupError:
        pass
    if if_unknown or not endpoint.is_providers_own:
        return partial(_at_rates, if_unknown or FREE)
    log.warning(
        "%s has no known price, so $%s and $%s per million tokens in and out are assumed. "
        "Set CASEWRIGHT_MODEL_PRICE.",
        name,
        *ASSUMED,
    )
    return partial(_at_rates, ASSUMED)


def _as_listed(provider: str, name: str, tokens: Tokens) -> Decimal:
    """By the table that genai-prices bundles. It uses the network only when told to update."""
    from genai_prices import Usage, calc_price

    cached = min(tokens.cached, tokens.input)
    usage = Usage(
        input_tokens=tokens.input,
        output_tokens=tokens.output,
        cache_read_tokens=cached,
        cache_write_tokens=min(tokens.written, tokens.input - cached),
    )
    return _rounded_up(calc_price(usage, name, provider_id=provider).total_price)


def _at_rates(rates: Rates, tokens: Tokens) -> Decimal:
    return _rounded_up((tokens.input * rates[0] + tokens.output * rates[1]) / 1_000_000)


def _rounded_up(dollars: Decimal) -> Decimal:
    return dollars.quantize(Decimal("0.000001"), ROUND_CEILING)
