import gc
import random
import sys
from datetime import UTC, datetime

from longarc import llm


def history(probe, query):
    drawn = [random.random(), list({event.speaker for event in probe.events})]
    return {"count": probe.count, "consolidated": probe.consolidated, "drawn": drawn}


def fields(probe, query):
    print("no line break: é", end="")
    first = probe.events[0]
    return {
        "query_id": query.query_id,
        "event": [first.event_id, first.session, first.speaker, first.role, first.text[:22]],
        "known_at": first.known_at.isoformat(),
        "clock_is_the_query's": datetime.now(UTC) == query.known_at,
        "asked": [query.text, query.audience, query.policy, query.request],
    }


def everything(probe, query):
    return repr([probe.events, probe.consolidated, query])


def hashes(probe, query):
    return [sys.flags.hash_randomization, hash("longarc")]


def collections(probe, query):
    before = gc.get_stats()
    lists = [[number] for number in range(50_000)]
    return [len(lists), gc.get_stats() == before]


def models(probe, query):
    tool = llm.Tool("search", "Finds events.", {"type": "object"})
    asking = [{"role": "user", "content": "Who?"}]
    first = llm.chat(asking, system="Be brief.", tools=[tool], max_tokens=9, temperature=0)
    second = llm.chat([first.message, first.tool_calls[0].result("Ana")], json={"type": "object"})
    both = llm.chat_all(["Hello", llm.ChatRequest([llm.Message("user", "Hi")], model="absent")])
    vectors = [*llm.embed(["one", "two"]), llm.embed_query("one")]
    return [first.finish_reason, second.text, both[0].text, repr(both[1]), vectors]


def scores(probe, query):
    return llm.rerank("qq", ["a", "bbb"])
