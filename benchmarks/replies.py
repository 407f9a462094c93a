"""How often a reply with an attachment calls a person, rightly and needlessly.

    .venv/bin/python benchmarks/replies.py

A model wrote and labelled `replies.json` without sight of the word lists.
"""

import json
from collections import Counter
from pathlib import Path

from casewright_intake.mail.cover_notes import is_cover_note, typed_into
from casewright_intake.mail.replies import split_reply

LETTER = """Your claim K-2041: what we still need from you
Dear Maria Keller,
To carry on with your claim K-2041, we still need the following from you:
- Police report
- Repair estimate
Please reply to this message with a clear scan or photo of every page.
Kind regards,
Your claims team"""
NAMES = ["Maria Keller", "K-2041", "Police report", "Repair estimate"]


def calls_a_person(text: str) -> bool:
    words, signature, quoted = split_reply(text)
    parts = f"{words}\n\n{signature}".strip(), typed_into(quoted, [LETTER])
    return not all(is_cover_note(part, NAMES) for part in parts)


def main() -> None:
    replies = json.loads(Path(__file__).with_suffix(".json").read_text("utf-8"))
    counts = Counter((each["needs_person"], calls_a_person(each["text"])) for each in replies)
    for needed, what in ((True, "say something"), (False, 'only say "attached"')):
        total = counts[needed, True] + counts[needed, False]
        print(f"Of {total} that {what}, {counts[needed, True]} go to a person.")


if __name__ == "__main__":
    main()
