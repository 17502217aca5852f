"""The recall tool, as a model is told of it."""

from typing import Any, TypedDict

from ._files import WORDING


class Tool(TypedDict):
    name: str
    description: str
    parameters: dict[str, Any]
    """A JSON Schema."""


RECALL_TOOL: Tool = {
    "name": "baton_recall",
    "description": WORDING["library_recall_description"],
    "parameters": {
        "type": "object",
        "properties": {
            "query": {"type": "string", "description": WORDING["library_recall_query"]},
            **{name: WORDING["recall_properties"][name] for name in ("step", "turn", "page")},
        },
    },
}
