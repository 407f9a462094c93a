"""A governed agent's own model and settings are used, unless a request names another `model`.

An agent without one gets `CASEWRIGHT_MODEL`. A `FallbackModel`'s models are tried in turn, and
`CASEWRIGHT_FALLBACK_MODEL` last. If none answers, the run stops as `model_unavailable`, and
`runs resume` goes on from there. A reply may have 192 KiB, a call's arguments 16 KiB and a tool's
answer 256 KiB.
"""

from pydantic_ai.messages import ModelMessage, ToolCallPart
from pydantic_ai.models import Model
from pydantic_ai.models.fallback import FallbackModel
from pydantic_core import to_json

from casewright_contracts.models import AgentPrompt, Conversation, Function


def models_of(model: Model | str | None) -> dict[str, Model | None]:
    """A `FallbackModel` is taken apart, so that each of its calls is reserved by itself."""
    if isinstance(model, FallbackModel):
        return {name: own for each in model.models for name, own in models_of(each).items()}
    if isinstance(model, Model):
        return {f"{model.system}:{model.model_name}": model}
    return {model: None} if model else {}


def in_words(slot: str, conversation: Conversation) -> AgentPrompt:
    parameters = conversation.parameters
    instructions = [part.content for part in parameters.instruction_parts or ()]
    if parameters.output_object:
        instructions.append(_text(parameters.output_object.json_schema))
    return AgentPrompt(
        slot=slot,
        instructions="\n\n".join(instructions),
        content="\n".join(map(_said, conversation.messages)),
        functions=tuple(
            Function(
                name=tool.name,
                description=tool.description or "",
                parameters=tool.parameters_json_schema,
            )
            for tool in parameters.tool_defs.values()
        ),
        conversation=conversation,
    )


def _said(message: ModelMessage) -> str:
    return "\n".join(
        f"{part.tool_name} {part.args_as_json_str()}"
        if isinstance(part, ToolCallPart)
        else f"{part.part_kind}: {_text(getattr(part, 'content', ''))}"
        for part in message.parts
    )


def _text(value: object) -> str:
    if isinstance(value, str):
        return value
    return to_json(value, bytes_mode="base64", serialize_unknown=True).decode()
