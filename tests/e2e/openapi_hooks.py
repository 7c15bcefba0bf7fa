"""Loaded by Schemathesis. Gives its calls real ids and keys, so that they get past "not found" and "invalid"."""

import itertools
import json
import os
import re
from typing import Any

import schemathesis

KNOWN = json.loads(os.environ["KNOWN"])
# In turns, so that no key meets its rate limit.
KEYS = itertools.cycle(KNOWN["keys"])
CALLS = itertools.count()


def mend(value: Any, fields: dict[str, Any]) -> Any:
    if isinstance(value, list):
        return [mend(item, fields) for item in value]
    if isinstance(value, dict):
        return {name: fields.get(name, mend(inner, fields)) for name, inner in value.items()}
    return value


@schemathesis.hook
def before_call(_context: object, case: schemathesis.Case, _options: object) -> None:
    if case.path.startswith("/agent/"):
        case.headers["X-API-Key"] = next(KEYS)
    # Sheaf would call these addresses.
    case.body = mend(case.body, dict.fromkeys(["url", "endpoint"], "http://127.0.0.1:9/"))
    if turn := next(CALLS) % 3:
        case.body = mend(case.body, KNOWN["fields"])
        if (
            turn == 2
            and isinstance(case.body, dict)
            and case.path.endswith(("requests", "drafts", "templates"))
        ):
            case.body = KNOWN["request"] | case.body | {"documents": KNOWN["request"]["documents"]}
        for before, name in re.findall(r"(\w+)/\{(\w+)\}", case.path):
            case.path_parameters[name] = KNOWN["ids"][before]
        case.query.pop("cursor", None)
    case.query.pop("wait_seconds", None)
