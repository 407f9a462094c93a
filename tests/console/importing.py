"""What a desk lead does in the browser to import and to change settings. `page` is signed in."""

import csv
import io
import re
import zipfile

from openpyxl import Workbook


def spreadsheet(rows, name="Claims December.xlsx"):
    """A file to pick, from dictionaries by header. The name's suffix decides its format."""
    lines = [list(rows[0]), *(list(row.values()) for row in rows)]
    if name.endswith(".csv"):
        text = io.StringIO()
        csv.writer(text).writerows(lines)
        return _file(name, text.getvalue().encode())
    workbook, content = Workbook(), io.BytesIO()
    for line in lines:
        workbook.active.append(line)
    workbook.save(content)
    return _file(name, content.getvalue())


def zipped(files, name="Scans.zip"):
    """A ZIP to pick, from contents by path."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for path, data in files.items():
            archive.writestr(path, data)
    return _file(name, content.getvalue())


def set_up_desk(page, *files, template="Motor claim", columns=None):
    """From nothing to investigated cases. `columns` gives a header the label of its field."""
    drop(page, *files)
    choose_template(page, template)
    confirm_columns(page, columns)
    return apply(page)


def import_next_day(page, *files):
    """Drop, look, apply. Gives the counts that were shown."""
    drop(page, *files)
    return apply(page)


def drop(page, *files):
    _go(page, "Import")
    page.get_by_label("A spreadsheet, a ZIP, or both").set_input_files(list(files))
    _press(page, "Continue")


def choose_template(page, title):
    page.get_by_label(title).check()
    _press(page, "Use this template")


def confirm_columns(page, columns=None):
    page.get_by_role("heading", name="Confirm the columns").wait_for()
    for header, label in (columns or {}).items():
        page.get_by_label(f"{header} is", exact=True).select_option(label=label)
    _press(page, "Show the changes")


def counts(page):
    """Such as `{"New": 2, "Absent": 1}`, without the zeros."""
    page.locator(".counts").wait_for()
    tiles = (text.split("\n") for text in page.locator(".counts .card").all_inner_texts())
    return {tile[0]: int(tile[-1].replace(",", "")) for tile in tiles if tile[-1] != "0"}


def apply(page):
    """Waits until the new and changed cases are investigated. Gives the counts."""
    page.get_by_role("heading", name="What this import would change").wait_for()
    shown = counts(page)
    _press(page, "Apply")
    finished = page.get_by_role("heading", name="Finished with")
    finished.or_(page.get_by_text("Nothing to investigate")).wait_for(timeout=120_000)
    return shown


def close_absent(page, *case_ids):
    """On the page that `apply` ends on."""
    for case_id in case_ids:
        page.get_by_label(f"Close {case_id}", exact=True).check()
    _press(page, "Close the ticked cases")


def change_requirement(page, name, *, when=None, remove=False, **fields):
    """`when` is like `("Amount", "is at least", "900")`; `fields` go by label, like `How_many`."""
    _go(page, "Settings")
    page.get_by_role("link", name=f"Edit {name}", exact=True).last.click()
    _fill_requirement(page, when, fields)
    _press(page, "No longer require it" if remove else "Save")
    page.get_by_role("heading", name="Settings").wait_for()


def add_requirement(page, name, *, kind=None, when=None, **fields):
    """`kind` is a listed type, such as "Invoice". Without one, give a `Description`."""
    _go(page, "Settings")
    page.get_by_role("link", name="Add a document").last.click()
    if kind:
        page.locator("select[name=type]").select_option(label=kind)
    _fill_requirement(page, when, {"Name": name, **fields})
    _press(page, "Save")
    page.get_by_role("heading", name="Settings").wait_for()


def set_reminders(page, *periods, then=None):
    """Such as `set_reminders(page, "2 seconds", then="1 hours")`."""
    _go(page, "Settings")
    page.get_by_role("link", name="Edit the reminders").click()
    page.get_by_role("heading", name="Edit the reminders").wait_for()
    rows = page.locator("input[name^=remind-]").count()
    given = {f"remind-{n}": periods[n] if n < len(periods) else None for n in range(rows)}
    for name, period in (given | {"escalate_after": then}).items():
        count, _, unit = (period or " days").partition(" ")
        page.locator(f"input[name={name}]").fill(count)
        page.locator(f"select[name={name}-unit]").select_option(unit)
    _press(page, "Save")
    page.get_by_role("heading", name="Settings").wait_for()


def _fill_requirement(page, when, fields):
    for label, text in fields.items():
        page.locator("label", has_text=re.compile(f"^{label.replace('_', ' ')}")).locator(
            "input, textarea"
        ).fill(text)
    if when:
        page.get_by_label("Condition 1: column").select_option(label=when[0])
        page.get_by_label("Condition 1: test").select_option(label=when[1])
        page.get_by_label("Condition 1: value").fill(when[2])


def _file(name, content):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": content}


def _go(page, name):
    page.get_by_role("navigation", name="Console").get_by_role("link", name=name).click()


def _press(page, name):
    with page.expect_navigation(timeout=120_000):
        page.get_by_role("button", name=name, exact=True).click()
