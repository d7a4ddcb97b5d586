"""Calls the OpenAI API, and another address, with each of the usual HTTP clients."""

import asyncio
import json
import urllib.error
import urllib.request

import httpx
import requests

from longarc import BaseAdapter, Prediction

API = "https://api.openai.com/v1"
ELSEWHERE = "http://127.0.0.1:1/v1/models"


def saying(text, **more):
    return {"model": "gpt-4o", "messages": [{"role": "user", "content": text}], **more}


def said(completion):
    return completion["choices"][0]["message"]["content"]


def failure(action, *arguments):
    try:
        action(*arguments)
    except Exception as error:
        return type(error).__name__
    return None


async def gathered():
    async with httpx.AsyncClient(base_url=API) as client:
        sent = [client.post("/chat/completions", json=saying(f"together {n}")) for n in range(3)]
        return [said(response.json()) for response in await asyncio.gather(*sent)]


class Clients(BaseAdapter):
    def ingest_event(self, event):
        pass

    def predict(self, query):
        chat = f"{API}/chat/completions"
        by_urllib = urllib.request.Request(chat, json.dumps(saying("urllib")).encode())
        with httpx.stream("POST", chat, json=saying("stream", stream=True)) as stream:
            chunk = json.loads(next(stream.iter_lines()).removeprefix("data: "))
        found = {
            "replies": [
                said(httpx.post(chat, json=saying("httpx é")).json()),
                said(requests.post(chat, json=saying("requests é")).json()),
                said(json.load(urllib.request.urlopen(by_urllib))),
                chunk["choices"][0]["delta"]["content"],
                *asyncio.run(gathered()),
            ],
            "not found": [
                failure(httpx.get(f"{API}/files").raise_for_status),
                failure(requests.get(f"{API}/files").raise_for_status),
                failure(urllib.request.urlopen, f"{API}/files"),
            ],
            "elsewhere": [
                failure(get, ELSEWHERE) for get in (httpx.get, requests.get, urllib.request.urlopen)
            ],
        }
        return Prediction(json.dumps(found))
