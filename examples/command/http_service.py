"""Wraps a memory service that speaks HTTP. Change the two requests to those of yours.

longarc-host run --command "python3 examples/command/http_service.py" --option url=URL
"""

import json
import os
import sys
from typing import Any
from urllib.request import Request, urlopen

options: dict[str, str] = {}


def post(path: str, **fields: object) -> Any:
    # The service outlives this process, so each instance is a user of its own.
    body = json.dumps({"user_id": os.environ["LONGARC_NAMESPACE"], **fields}).encode()
    request = Request(options["url"] + path, body, {"Content-Type": "application/json"})
    with urlopen(request) as response:
        return json.load(response)


def serve(call: dict[str, Any]) -> dict[str, Any]:
    match call["call"]:
        case "configure":
            options.update(call["options"])
            if "url" not in options:
                return {"error": "give the service's address with --option url=URL"}
        case "ingest":
            event = call["event"]
            post("/memories", id=event["event_id"], text=event["text"], time=event["known_at"])
        case "predict":
            found = post("/search", query=call["query"]["text"])["results"]
            context = [{"text": one["text"], "event_ids": [one["id"]]} for one in found]
            cited = [one["id"] for one in found]
            return {"prediction": {"context": context, "cited_event_ids": cited}}
    return {}


for line in sys.stdin.buffer:
    call = json.loads(line)
    try:
        reply = serve(call)
    except OSError as error:
        reply = {"error": f"the service failed: {error}"}
    print(json.dumps({"id": call["id"], **reply}), flush=True)
