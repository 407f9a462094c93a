"""What an operator watches of incoming mail."""

from collections.abc import Sequence

from casewright_gateway.mail_in import rows
from casewright_gateway.mail_in.poller import Watcher
from casewright_runtime.service import StatefulRuntime


def watch(runtime: StatefulRuntime, watchers: Sequence[Watcher]) -> None:
    async def failing() -> float:
        return sum([bool((await each.state()).fault) for each in watchers])

    async def unmatched() -> float:
        return (await rows.count_waiting(runtime.database, None))["unmatched"]

    runtime.gauges.watch(
        "casewright_mailboxes_failing", "Mailboxes that are down, or refuse the login.", failing
    )
    runtime.gauges.watch(
        "casewright_mail_unmatched", "Mails that wait for a person to find their case.", unmatched
    )
