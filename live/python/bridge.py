"""Answers the page's requests. Both come as JSON, so only plain data reaches the page."""

import json
from pkgutil import resolve_name

import readers_code


def answer(action: str, arguments: str) -> str:
    """``action`` names a function of this folder, such as ``scenes.begin``."""
    try:
        reply = json.dumps({"value": resolve_name(action)(**json.loads(arguments))})
    except Exception as error:
        return json.dumps({"error": readers_code.described(error)})
    # JSON has no infinity, which is the energy of a forbidden state.
    return json.dumps(json.loads(reply, parse_constant=lambda _: None))
