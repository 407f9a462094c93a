"""Of S/MIME and other P7M envelopes, what was signed is read. The signature is not checked."""

import re
from collections.abc import Sequence
from functools import partial

from asn1crypto.cms import ContentInfo

from casewright_intake.documents.collector import Attachment, PageCollector, Unreadable

ENCRYPTED = "The mail is encrypted. Open it in a mail program and save what it holds."

_MIME = re.compile(rb"(?i)(?:content-[\w-]+|mime-version):")


def read(content: bytes, reading: PageCollector) -> Sequence[Attachment]:
    inner = opened(content)
    inner = b"MIME-Version: 1.0\r\n" + inner if is_mime(inner) else inner
    return [Attachment("signed content", partial(bytes, inner))]


def opened(content: bytes) -> bytes:
    envelope = ContentInfo.load(content)
    if envelope["content_type"].native != "signed_data":
        raise Unreadable(ENCRYPTED)
    inner = envelope["content"]["encap_content_info"]["content"].native
    if not inner:
        raise Unreadable("This is a signature without its document. Ask for the document.")
    return bytes(inner)


def is_mime(content: bytes) -> bool:
    return bool(_MIME.match(content))
