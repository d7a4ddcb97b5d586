"""Answers with the result of the function that the option `check` names."""

import asyncio
import json
import ssl

import numpy as np
import openai
import tiktoken

import checks
from longarc import BaseAdapter, Prediction

ASK = {"model": "gpt-4o", "messages": [{"role": "user", "content": "Where?"}]}


def portable():
    return checks.results()


def drawn():
    return np.random.random()


def tokens(encoding):
    return tiktoken.get_encoding(encoding).encode("hello world")


async def gathered():
    async with openai.AsyncOpenAI() as client:
        asked = ([{"role": "user", "content": f"together {n}"}] for n in range(3))
        sent = [client.chat.completions.create(model="m", messages=one) for one in asked]
        return [reply.choices[0].message.content for reply in await asyncio.gather(*sent)]


def failure(action, **arguments):
    try:
        action(**arguments)
    except openai.OpenAIError as error:
        return type(error).__name__
    return None


def client():
    api = openai.OpenAI()
    chat, tools = api.chat.completions, [openai.pydantic_function_tool(checks.Home)]
    called = chat.create(**ASK, tools=tools).choices[0].message
    result = {"role": "tool", "tool_call_id": called.tool_calls[0].id, "content": "noted"}
    after_tool = chat.create(model="m", messages=[*ASK["messages"], called, result], tools=tools)
    with chat.stream(**ASK) as stream:
        streamed = stream.get_final_completion().choices[0].message.content
    own_context = openai.DefaultHttpxClient(verify=ssl.create_default_context())
    elsewhere = openai.OpenAI(base_url="http://127.0.0.1:1/v1", http_client=own_context)
    return {
        "chat": chat.create(**ASK).choices[0].message.content,
        "tokens": chat.create(**ASK).usage.total_tokens,
        "parsed": chat.parse(**ASK, response_format=checks.Home).choices[0].message.parsed.city,
        "tool": [called.tool_calls[0].function.name, after_tool.choices[0].message.content],
        "stream": streamed,
        "response": api.responses.create(model="m", input="Who?").output_text,
        "embedding": api.embeddings.create(model="e", input="abc").data[0].embedding,
        "models": len(api.models.list().data),
        "gathered": asyncio.run(gathered()),
        "errors": [failure(chat.create, **ASK, n=2), failure(elsewhere.models.list)],
    }


class Checks(BaseAdapter):
    def __init__(self, check: str, **arguments: str) -> None:
        self.check = lambda: globals()[check](**arguments)

    def ingest_event(self, event):
        pass

    def predict(self, query):
        return Prediction(json.dumps(self.check()))
