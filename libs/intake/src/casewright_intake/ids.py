"""One id, however people and spreadsheets spell it."""

import re
import unicodedata


def id_key(text: str) -> str:
    """Without letter case, spaces and punctuation."""
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKC", text).casefold()))


def canonical_id(text: str) -> str:
    """Also without the leading zeros that a spreadsheet drops, and the `.0` that it adds.

    The gateway stores hashes of these, so a change here needs a migration.
    """
    return re.sub(r"(?<!\d)0+(?=\d)", "", id_key(re.sub(r"^(\d+)\.0+$", r"\1", text)))
