"""A planner's prompt, shaped for one model."""

import json
import string
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from casewright_contracts.models import AgentPrompt, Conversation, Function, Prompt
from casewright_contracts.observations import Image
from casewright_contracts.values import Json, clean_text
from casewright_worker.models.failures import TOOLS_UNSUPPORTED

FRAME_TOKENS = 800
"""What a provider adds of its own to explain tool calls."""

IMAGE_TOKENS = 5000
JSON_CALLS_MAX = 8

_WORDS = (string.ascii_letters + " ").encode()
_JSON_RULES = (
    'Answer with one JSON object and nothing else: {"calls": [{"name": FUNCTION, "arguments": '
    "{...}}]}. These are the functions:"
)


@dataclass(frozen=True)
class Question:
    instructions: str
    content: str
    functions: tuple[Function, ...]
    images: tuple[Image, ...]
    output_tokens: int
    reply_schema: Json | None
    """For a server without tool calls. The instructions then describe the functions."""
    lacks: frozenset[str] = frozenset()
    conversation: Conversation | None = None
    """A governed agent's. It is what is sent, and the other fields only describe it."""

    @cached_property
    def input_tokens(self) -> int:
        """An estimate that errs upwards."""
        schemas = _compact(self.reply_schema or [each.model_dump() for each in self.functions])
        text = most_tokens(self.instructions + self.content + schemas)
        return FRAME_TOKENS + text + IMAGE_TOKENS * len(self.images)

    @property
    def fewest_input_tokens(self) -> int:
        """An estimate that errs downwards."""
        schemas = _compact([each.parameters for each in self.functions])
        return int(len(self.instructions + self.content + schemas) / 4.25)


def most_tokens(text: str) -> int:
    """Three letters to a token. Digits, signs and other scripts can take one for every byte."""
    whole = text.encode(errors="replace")
    others = len(whole.translate(None, _WORDS))
    return others + (len(whole) - others + 2) // 3


def question_for(
    prompt: Prompt, *, lacks: frozenset[str], with_images: bool, output_tokens: int
) -> Question:
    conversation = prompt.conversation if isinstance(prompt, AgentPrompt) else None
    if conversation:
        output_tokens = (conversation.settings or {}).get("max_tokens") or output_tokens
    as_json = TOOLS_UNSUPPORTED.code in lacks and not conversation
    functions = tuple(each for each in prompt.functions if with_images or not each.needs_images)
    instructions = prompt.instructions
    if as_json:
        # A server holds the reply to the schema, but need not show the schema to the model.
        listed = [
            f"{f.name}: {f.description}\nArguments: {_compact(f.parameters)}" for f in functions
        ]
        instructions = "\n\n".join([instructions, _JSON_RULES, *listed])
    return Question(
        instructions=clean_text(instructions),
        content=clean_text(prompt.content),
        functions=functions,
        images=prompt.images if with_images else (),
        output_tokens=output_tokens,
        reply_schema=_reply_schema(functions) if as_json else None,
        lacks=lacks,
        conversation=conversation,
    )


def _reply_schema(functions: Sequence[Function]) -> Json:
    """Definitions move to the root, where references look, under names that cannot clash."""
    calls = []
    definitions: Json = {}
    for number, function in enumerate(functions):
        prefix = f"f{number}_"
        arguments = _with_references_moved(function.parameters, prefix)
        for section in ("$defs", "definitions"):
            definitions |= {prefix + k: v for k, v in arguments.pop(section, {}).items()}
        calls.append(_object(name={"type": "string", "enum": [function.name]}, arguments=arguments))
    some = {"type": "array", "items": {"anyOf": calls}, "minItems": 1, "maxItems": JSON_CALLS_MAX}
    return _object(calls=some) | ({"$defs": definitions} if definitions else {})


def _with_references_moved(schema: Any, prefix: str) -> Any:
    if isinstance(schema, list):
        return [_with_references_moved(item, prefix) for item in schema]
    if not isinstance(schema, dict):
        return schema
    moved = {key: _with_references_moved(value, prefix) for key, value in schema.items()}
    reference = schema.get("$ref")
    if isinstance(reference, str) and reference.startswith(("#/$defs/", "#/definitions/")):
        moved["$ref"] = f"#/$defs/{prefix}{reference.split('/', 2)[2]}"
    return moved


def _object(**properties: Json) -> Json:
    return {
        "type": "object",
        "properties": properties,
        "required": list(properties),
        "additionalProperties": False,
    }


def _compact(value: object) -> str:
    return json.dumps(value, separators=(",", ":"), ensure_ascii=False)
