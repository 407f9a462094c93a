"""Mail as customers and their servers write it."""

import io
from email.message import EmailMessage
from email.utils import make_msgid

from PIL import Image


def mail(
    words="Here it is.", *files, sender="zoe@example.com", subject="Documents", html=None, **more
):
    """Each file is a name and its bytes. `more` are headers, with `_` for `-`."""
    message = EmailMessage()
    headers = {"From": sender, "To": "desk@example.org", "Subject": subject}
    headers["Message-ID"] = make_msgid(domain="example.com")
    for name, value in (headers | {n.replace("_", "-"): v for n, v in more.items()}).items():
        message[name] = value
    message.set_content(words)
    if html:
        message.add_alternative(html, subtype="html")
    for name, content in files:
        disposition = "inline" if name.startswith("image00") else "attachment"
        message.add_attachment(
            content, "application", "octet-stream", filename=name, disposition=disposition
        )
    return message.as_bytes()


def picture(width, height):
    saved = io.BytesIO()
    Image.new("RGB", (width, height), "navy").save(saved, "PNG")
    return saved.getvalue()


def report(message_id, action="failed", status="5.1.1", to="zoe@example.com"):
    """A mail server's, in the form of RFC 3464."""
    return f"""From: Mail Delivery System <MAILER-DAEMON@mx.example.com>
To: desk@example.org
Subject: Delivery Status Notification
Message-ID: {make_msgid(domain="mx.example.com")}
Content-Type: multipart/report; report-type=delivery-status; boundary=b

--b
Content-Type: text/plain

This is a report about your message.
--b
Content-Type: message/delivery-status

Reporting-MTA: dns; mx.example.com

Final-Recipient: rfc822; {to}
Action: {action}
Status: {status}

--b
Content-Type: text/rfc822-headers

To: {to}
Message-ID: {message_id}

--b--
""".encode()
