"""`files`, `correct` and `export`: one case on a stack."""

from pathlib import Path
from typing import Annotated

import typer

from casewright_cli.commands.client_options import ClientOptions, with_client_options
from casewright_cli.failure import BadUsage
from casewright_cli.views.output import out, plain, print_json, say, table
from casewright_contracts.values import Json

HASH_SHOWN = 12


@with_client_options
def files(options: ClientOptions, case_id: str) -> None:
    """List a case's files, what each was taken for, and the types that `correct` takes."""
    with options.connect("to_read") as client:
        listed = client.get("gateway", "/v1/case-files", case_id=case_id)
    if options.as_json:
        print_json([listed])
        return
    rows = table("SHA-256", "File", "Counts as", "Why")
    for file in listed["files"]:
        counted = ", ".join(each["type"] for each in file["taken_for"] if each["counts"])
        reasons = [file["problem"], *(each["reason"] for each in file["taken_for"])]
        why = " ".join(dict.fromkeys(filter(None, reasons)))
        if file["pages"] is None:
            why = "It has not been read yet."
        rows.add_row(*map(plain, (file["sha256"][:HASH_SHOWN], file["name"], counted, why)))
    out.print(rows if listed["files"] else "The case has no files.")
    if listed["types"]:
        say(f"Types: {', '.join(each['code'] for each in listed['types'])}")


@with_client_options
def correct(
    options: ClientOptions,
    case_id: str,
    file: Annotated[str, typer.Argument(help="Its name, or the start of its SHA-256.")],
    reason: Annotated[
        str, typer.Option(help="Why. If you refuse a document, the next letter quotes this.")
    ],
    types: Annotated[
        list[str] | None, typer.Option("--type", help="A type that it holds. May be repeated.")
    ] = None,
    nothing: Annotated[bool, typer.Option("--nothing", help="Nothing in it counts.")] = False,
) -> None:
    """Say what a case's file holds. The case is then checked again."""
    if bool(types) == nothing:
        raise BadUsage("Give either --type for each document that the file holds, or --nothing.")
    with options.connect("running") as client:
        chosen = _choose(client.get("gateway", "/v1/case-files", case_id=case_id)["files"], file)
        body = {"sha256": chosen["sha256"], "types": types or [], "reason": reason}
        path, query = "/v1/case-files/corrections", {"case_id": case_id}
        made = client.call("POST", "gateway", path, params=query, json=body)
    if options.as_json:
        print_json([made])
    elif made["changed"]:
        say(f"Corrected {chosen['name']}. {case_id} is now at version {made['version']}.")
    else:
        say("This correction stands already. Nothing was changed.")


def _choose(files: list[Json], wanted: str) -> Json:
    found = [each for each in files if each["name"] == wanted] or [
        each for each in files if len(wanted) >= 6 and each["sha256"].startswith(wanted)
    ]
    if len(found) != 1:
        fault = "several files" if found else "no file"
        raise BadUsage(f"The case has {fault} '{wanted}'. Take a SHA-256 from `casewright files`.")
    return found[0]


@with_client_options
def export(
    options: ClientOptions,
    case_id: str,
    target: Annotated[Path, typer.Option("--out", help="The ZIP file to write.")],
) -> None:
    """Write a case's whole file, for an examiner: evidence, decisions, letters and ledgers."""
    import tempfile

    if target.exists() and not target.is_file():
        raise BadUsage(f"{target} is not a file. Give --out a name such as case.zip.")
    try:
        # Beside the target, which a failure then leaves as it was.
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".export-") as folder:
            partial = Path(folder, "export.zip")
            partial.touch(0o600)
            with options.connect("to_read") as client, partial.open("wb") as file:
                client.download("approval", "/v1/exports", file, case_id=case_id)
            partial.replace(target)
    except OSError as error:
        raise BadUsage(f"Cannot write {target}: {error.strerror}.") from None
    size = target.stat().st_size
    if options.as_json:
        print_json([{"case_id": case_id, "file": str(target), "size": size}])
    else:
        say(f"Wrote {target} ({size:,} bytes). Unpack it and open index.html.")
