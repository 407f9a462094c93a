"""Reading desk.yaml."""

import re
from dataclasses import dataclass, field, replace

from casewright_intake.columns import Column
from casewright_intake.desk_settings import letterheads
from casewright_intake.faults import Faults
from casewright_intake.table_parsing.layout import Layout, parse_layout
from casewright_intake.words import fold
from casewright_intake.yaml_files import YamlMap, load_yaml


@dataclass(frozen=True)
class Settings:
    layout: Layout = field(default_factory=Layout)
    refund_after_days: int | None = None
    routes_by_model: bool = False

    def layout_of(self, *columns: Column) -> Layout:
        """The tables share one file of settings, and each takes those for its own columns."""
        names = {column.name for column in columns}
        return replace(
            self.layout,
            columns={k: v for k, v in self.layout.columns.items() if k in names},
            defaults={k: v for k, v in self.layout.defaults.items() if k in names},
        )


def read_settings(name: str, content: bytes) -> Settings:
    document = load_yaml(name, content)
    layout = parse_layout(name, document, ("refund_after_days", "router", *letterheads.KEYS))
    given = document if isinstance(document, YamlMap) else YamlMap()
    faults = Faults(name)
    days = given.get("refund_after_days")
    number = re.fullmatch(r"([0-9]{1,5})(?: days?)?", str(days).strip())
    if days is not None and not number:
        message = "`refund_after_days` must be a whole number of days, such as 10."
        faults.add(given.lines.get("refund_after_days"), message)
    router = fold(str(given.get("router") or "classifier"))
    if router not in ("classifier", "model"):
        faults.add(given.lines.get("router"), "`router` must be classifier or model.")
    faults.raise_any()
    return Settings(layout, int(number[1]) if number else None, router == "model")
