"""Makes a case of the fields that a caller gives, where a model says which there are."""

from typing import TypeVar

from pydantic import BaseModel, ValidationError

from casewright_contracts.errors import BadInput, Problem
from casewright_contracts.values import Json, canonical, clean, clean_text

PROBLEMS_MAX = 20

Model = TypeVar("Model", bound=BaseModel)


def plain_case(model: type[BaseModel], case_id: str, fields: Json, earlier: Json) -> Json:
    """The body to store. A field that is left out stays, and null gives it its default."""
    given = {**earlier, **fields}
    if "case_id" in model.model_fields:
        if fields.get("case_id", case_id) != case_id:
            raise bad_field("case_id", "it must be the id in the path.")
        given["case_id"] = case_id
    known = {field.alias or name: field for name, field in model.model_fields.items()}
    kept = {
        name: value
        for name, value in given.items()
        if value is not None or (name in known and known[name].is_required())
    }
    return checked_fields(model, kept, fields).model_dump(mode="json", by_alias=True)


def checked_fields(model: type[Model], values: Json, given: Json) -> Model:
    """One of the `given` that the model would ignore is refused, since it would be lost."""
    known = [field.alias or name for name, field in model.model_fields.items()]
    for name in given if model.model_config.get("extra") != "allow" else ():
        if name not in known:
            raise bad_field(name, f"the case has no such field. It has: {', '.join(known)}.")
    try:
        return model.model_validate_json(canonical(clean(values)))
    except ValidationError as error:
        faults = error.errors(include_input=False, include_url=False)[:PROBLEMS_MAX]
        problems = (_problem(".".join(map(str, e["loc"])), f"{e['msg']}.") for e in faults)
        raise BadInput(*problems) from None


def bad_field(name: str, message: str) -> BadInput:
    return BadInput(_problem(name, message))


def _problem(name: str, message: str) -> Problem:
    column = clean_text(name)[:200] or None
    return Problem(file="fields", column=column, message=clean_text(message))
