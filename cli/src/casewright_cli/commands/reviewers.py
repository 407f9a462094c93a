"""`reviewers` and `console`: the accounts of the people who review, and their way in."""

import sys
from typing import Annotated

import typer

from casewright.client import Client, segment
from casewright_cli.commands.client_options import ClientOptions, with_client_options
from casewright_cli.failure import BadUsage
from casewright_cli.views.output import note, out, plain, print_json, say, table
from casewright_contracts.values import Json
from casewright_runtime.roles import Role

USUAL_ROLES = [role.value for role in Role if role is not Role.ADMIN]

app = typer.Typer(help="Add, list, change and disable reviewers.", no_args_is_help=True)

Login = Annotated[
    str, typer.Argument(help="A word, or the e-mail address that an OpenID provider knows.")
]
Name = Annotated[str | None, typer.Option(help="As pages show it.")]
Roles = Annotated[
    list[str] | None,
    typer.Option("--role", help="Repeat for several. A new account has all but admin."),
]
Clearance = Annotated[
    list[str] | None, typer.Option(help="Such as medical; `*` for all, or `none`. Can be repeated.")
]
MoneyLimit = Annotated[
    str | None, typer.Option(metavar="AMOUNT", help="The most that they may approve, or `none`.")
]
AskPassword = Annotated[
    bool, typer.Option("--password", help="Ask for a password, or read it from standard input.")
]


@with_client_options
def console(
    options: ClientOptions,
    login: Annotated[str | None, typer.Option(help="By default `owner`, who may do all.")] = None,
    minutes: Annotated[int, typer.Option(min=1, help="How long the link is valid.")] = 60,
) -> None:
    """Print a link that signs you in to the console of a running stack."""
    with options.connect("running") as client:
        link = client.call(
            "POST", "approval", "/v1/sign-in-links", json={"login": login, "minutes": minutes}
        )
    if options.as_json:
        print_json([link])
    else:
        note(f"This signs in as {link['login']}, once, within {minutes} minutes:")
        print(link["url"])


@app.command()
@with_client_options
def add(
    options: ClientOptions,
    login: Login,
    name: Name = None,
    roles: Roles = None,
    clearance: Clearance = None,
    money_limit: MoneyLimit = None,
    password: AskPassword = False,
) -> None:
    """Add an account. Without a password, it signs in by a link or through OpenID Connect."""
    given = _given(name, roles, clearance, money_limit, password)
    with options.connect("to_read") as client:
        if any(each["login"] == login.casefold() for each in _all(client)):
            raise BadUsage(f"{login} has an account. Use `casewright reviewers change`.")
        account = _put(client, login, {"name": login, "roles": USUAL_ROLES, **given})
    _show([account], options)
    if not password:
        note(f"For a sign-in link: casewright console --login {account['login']}")


@app.command("list")
@with_client_options
def list_reviewers(options: ClientOptions) -> None:
    """List the tenant's accounts."""
    with options.connect("to_read") as client:
        _show(_all(client), options)


@app.command()
@with_client_options
def change(
    options: ClientOptions,
    login: Login,
    name: Name = None,
    roles: Roles = None,
    clearance: Clearance = None,
    money_limit: MoneyLimit = None,
    password: AskPassword = False,
    enable: Annotated[bool, typer.Option("--enable", help="Undo `disable`.")] = False,
    forget_identity: Annotated[
        bool, typer.Option("--forget-identity", help="Unpin it from its OpenID identity.")
    ] = False,
) -> None:
    """Change what is given, and keep the rest. Roles and clearance are replaced as a whole."""
    given = _given(name, roles, clearance, money_limit, password)
    given |= {"disabled": False} if enable else {}
    given |= {"forget_identity": True} if forget_identity else {}
    if not given:
        raise BadUsage("Nothing to change. `casewright reviewers change --help` lists the options.")
    _change(options, login, given)


@app.command()
@with_client_options
def disable(options: ClientOptions, login: Login) -> None:
    """Shut an account out at once. Its decisions stay on record."""
    _change(options, login, {"disabled": True})


@app.command()
@with_client_options
def history(options: ClientOptions, login: Login) -> None:
    """Show who changed an account and when, newest first."""
    with options.connect("to_read") as client:
        changes = list(client.items("approval", f"{_path(login)}/changes"))
    if options.as_json:
        print_json(changes)
        return
    rows = table("When (UTC)", "By", "Change")
    for each in changes:
        moment = each["changed_at"][:19].replace("T", " ")
        rows.add_row(moment, plain(each["changed_by"]), plain(each["change"]))
    out.print(rows)


def _given(
    name: str | None,
    roles: list[str] | None,
    clearance: list[str] | None,
    money_limit: str | None,
    password: bool,
) -> Json:
    given: Json = {"name": name} if name is not None else {}
    if roles:
        # Every page needs `read`.
        given["roles"] = list(dict.fromkeys([Role.READ.value, *roles]))
    if clearance:
        given["clearance"] = [label for label in clearance if label != "none"]
    if money_limit is not None:
        given["money_limit"] = None if money_limit == "none" else money_limit
    if password and sys.stdin.isatty():
        given["password"] = typer.prompt("Password", hide_input=True, confirmation_prompt=True)
    elif password:
        given["password"] = sys.stdin.readline().rstrip("\r\n")
    return given


def _change(options: ClientOptions, login: str, given: Json) -> None:
    with options.connect("to_read") as client:
        before = client.get("approval", _path(login))
        del before["tenant_id"], before["login"]
        _show([_put(client, login, before | given)], options)


def _all(client: Client) -> list[Json]:
    return list(client.items("approval", "/v1/reviewers"))


def _put(client: Client, login: str, account: Json) -> Json:
    return client.call("PUT", "approval", _path(login), json=account)


def _path(login: str) -> str:
    if "/" in login or not login.strip("."):
        raise BadUsage("A login is a word or an e-mail address, with no space or slash.")
    return f"/v1/reviewers/{segment(login)}"


def _show(accounts: list[Json], options: ClientOptions) -> None:
    if options.as_json:
        print_json(accounts)
        return
    if not accounts:
        say("No accounts yet. `casewright reviewers add LOGIN` makes one.")
        return
    rows = table("Login", "Name", "Roles", "Clearance", "Money limit", "State")
    for each in accounts:
        lists = (", ".join(each[field]) or "none" for field in ("roles", "clearance"))
        cells = (each["login"], each["name"], *lists, each["money_limit"] or "none")
        rows.add_row(*map(plain, cells), "disabled" if each["disabled"] else "active")
    out.print(rows)
