"""A desk's sender and logo: what is read, and who may send as whom."""

import io
import random
from email import message_from_bytes, policy

import pytest
from PIL import Image
from pydantic import ValidationError

from casewright_contracts.errors import BadInput
from casewright_contracts.letterheads import Letterhead
from casewright_gateway.effects.mail.mime import Sender, compose
from casewright_gateway.effects.mail.settings import MailSettings
from casewright_intake.desk_settings import logos
from casewright_intake.desk_settings.letterheads import read_stationery
from casewright_intake.yaml_files import load_yaml
from tests.gateway.gateway import approved

pytestmark = pytest.mark.quick

SHARED = {"smtp_url": "smtp://127.0.0.1", "mail_from": "Post Room <post@example.org>"}
GRANTS = "acme = claims@acme.example, beta=@beta.example"


def picture(size=(600, 100), kind="PNG", *, noisy=False):
    pixels = random.Random(1).randbytes(size[0] * size[1] * 3) if noisy else None
    image = Image.frombytes("RGB", size, pixels) if pixels else Image.new("RGB", size, "navy")
    image.save(saved := io.BytesIO(), kind)
    return saved.getvalue()


def letterhead(text):
    return read_stationery("desk.yaml", load_yaml("desk.yaml", text.encode()), None).letterhead


@pytest.mark.parametrize(
    ("tenant", "address", "allowed"),
    [
        ("acme", "Claims@ACME.example", True),
        ("acme", "ceo@acme.example", False),
        ("beta", "anyone@beta.example", True),
        ("beta", "claims@acme.example", False),
        ("beta", "x@not.beta.example", False),
        ("beta", "ceo%acme.example@beta.example", False),
        ("other", "post@example.org", True),
        ("other", "boss@example.org", False),
    ],
)
def test_a_tenant_sends_only_from_the_shared_address_or_one_granted(tenant, address, allowed):
    assert MailSettings(**SHARED, mail_senders=GRANTS).senders.allow(tenant, address) is allowed


@pytest.mark.parametrize(
    ("tenant", "desk", "sender"),
    [
        ("other", "", "Post Room <post@example.org>"),
        ("other", "name: Quay Ltd", "Quay Ltd <post@example.org>"),
        ("acme", "", "claims@acme.example"),
        ("beta", "name: Beta\nsender: hi@beta.example", "Beta <hi@beta.example>"),
        ("beta", "name: Beta\nsender: Kim, Beta <hi@beta.example>", "Kim, Beta <hi@beta.example>"),
    ],
)
def test_a_desk_gets_the_most_particular_sender(tenant, desk, sender):
    senders = MailSettings(**SHARED, mail_senders=GRANTS).senders
    assert str(senders.letterhead(tenant, letterhead(desk)).sender) == sender


def test_no_sender_is_sealed_until_one_is_set():
    assert MailSettings().senders.letterhead("acme", Letterhead()).sender is None


@pytest.mark.parametrize("grants", ["claims@acme.example", "acme=acme.example", "acme=*@acme.org"])
def test_a_grant_names_a_tenant_and_an_address(grants):
    with pytest.raises(ValidationError, match="write it as acme="):
        MailSettings(mail_senders=grants)


@pytest.mark.parametrize(
    "desk",
    [
        "sender: claims",
        "sender: a@example.org, b@example.org",
        'reply_to: "a@example.org\\nBcc: b@example.org"',
        "sender: ceo@bank.example <a@example.org>",
        'name: "Desk\\r\\nBcc: b"',
        "name: [a, b]",
    ],
)
def test_a_letterhead_that_is_unfit_for_a_header_is_refused(desk):
    with pytest.raises(BadInput, match=f"line 1: `{desk.partition(':')[0]}` takes"):
        letterhead(desk)


@pytest.mark.parametrize("name", ['Müller & Söhne, "Schäden"', "A, B <c>", "=?utf-8?q?Bank?="])
def test_a_name_stays_text_in_a_header(name):
    who = {"name": name, "address": "desk@bücher.example"}
    action = approved(sender=who, reply_to=who).action.open()
    letter = compose("apr_1", action, Sender("", "post@example.org"))
    mail = message_from_bytes(letter.content, policy=policy.default)
    for header in ("From", "Reply-To"):
        (read,) = mail[header].addresses
        assert (read.display_name, read.addr_spec) == (name, "desk@xn--bcher-kva.example")
    assert letter.sender == "desk@xn--bcher-kva.example"


def test_a_logo_is_known_by_its_content_and_kept_as_it_is():
    found = logos.find_logo({"Logo.PNG": picture(kind="JPEG")}, {})
    assert (found.logo.media_type, found.logo.width, found.logo.height) == ("image/jpeg", 240, 40)
    assert found.content == picture(kind="JPEG")
    assert logos.find_logo({}, found.as_setting) == found
    assert logos.find_logo({"logo.png": b""}, found.as_setting) is None


def test_a_heavy_logo_is_shrunk_once():
    found = logos.find_logo({"logo.png": picture((900, 300), noisy=True)}, {})
    assert len(found.content) <= logos.SENT_BYTES_MAX
    assert logos.find_logo({}, found.as_setting) == found


@pytest.mark.parametrize(
    ("content", "says"),
    [
        (b"<svg onload='x()'/>", "no whole PNG or JPEG"),
        (picture(kind="GIF"), "no whole PNG or JPEG"),
        (picture()[:100], "no whole PNG or JPEG"),
        (picture((4001, 1)), "4,000 pixels"),
        (picture() + bytes(logos.GIVEN_BYTES_MAX), "at most 2 MiB"),
    ],
    ids=["svg", "gif", "cut off", "wide", "heavy"],
)
def test_an_unfit_logo_is_refused(content, says):
    with pytest.raises(BadInput, match=says):
        logos.find_logo({"logo.png": content}, {})
