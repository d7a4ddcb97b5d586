"""Sends the requests of httpx, requests and urllib to the host, which serves the OpenAI API."""

import asyncio
import io
from http import HTTPStatus
from types import ModuleType
from typing import Any

from wit_world.imports import openai as wit

from _longarc_guest import event_loop, patches
from _longarc_guest.values import text


def install() -> None:
    # The openai package has moved from httpx to its successor, and others have not.
    for name in ("httpx", "httpx2"):
        patches.after_import(name, _patch_httpx)
    patches.after_import("requests", _patch_requests)
    patches.after_import("urllib.request", _patch_urllib)


def _request(method: str, url: object, body: Any) -> wit.Request:
    if hasattr(body, "read"):
        body = body.read()
    elif body is not None and not isinstance(body, str | bytes | bytearray):
        body = b"".join(body)
    content = body if isinstance(body, str) else bytes(body or b"").decode(errors="replace")
    return wit.Request(method, str(url), text(content, "body"))


def _refusal(url: object) -> ConnectionRefusedError:
    return ConnectionRefusedError(
        f"an adapter can reach only https://api.openai.com/v1, which the host serves, and not {url}"
    )


_gathered: list[tuple[wit.Request, asyncio.Future[wit.Response | None]]] = []


async def _send_with_others(request: wit.Request) -> wit.Response | None:
    """Waits until the other tasks have made their requests, so that all go out side by side."""
    future = asyncio.get_running_loop().create_future()
    if not _gathered:
        event_loop.when_idle(_send_gathered)
    _gathered.append((request, future))
    response: wit.Response | None = await future
    return response


def _send_gathered() -> None:
    wanted = [(request, future) for request, future in _gathered if not future.done()]
    _gathered.clear()
    responses = wit.send([request for request, _ in wanted])
    for (_, future), response in zip(wanted, responses, strict=True):
        future.set_result(response)


def _patch_httpx(httpx: ModuleType) -> None:
    def convert(request: Any, response: wit.Response | None) -> Any:
        if response is None:
            raise httpx.ConnectError(str(_refusal(request.url)), request=request)
        headers = {"content-type": response.content_type}
        stream = httpx.ByteStream(response.body.encode())
        return httpx.Response(response.status, headers=headers, stream=stream)

    def handle(_: Any, request: Any) -> Any:
        return convert(request, *wit.send([_request(request.method, request.url, request.read())]))

    async def handle_async(_: Any, request: Any) -> Any:
        sent = _request(request.method, request.url, await request.aread())
        return convert(request, await _send_with_others(sent))

    httpx.HTTPTransport.handle_request = handle
    httpx.AsyncHTTPTransport.handle_async_request = handle_async
    # The rest would set up or close a pool of connections.
    for transport, base, methods in [
        (httpx.HTTPTransport, httpx.BaseTransport, "__enter__ __exit__ close"),
        (httpx.AsyncHTTPTransport, httpx.AsyncBaseTransport, "__aenter__ __aexit__ aclose"),
    ]:
        transport.__init__ = lambda *_, **__: None
        for name in methods.split():
            setattr(transport, name, getattr(base, name))


def _patch_requests(requests: ModuleType) -> None:
    def send(adapter: Any, request: Any, *_: Any, **__: Any) -> Any:
        (response,) = wit.send([_request(request.method, request.url, request.body)])
        if response is None:
            raise requests.ConnectionError(_refusal(request.url), request=request)
        raw = requests.packages.urllib3.HTTPResponse(
            io.BytesIO(response.body.encode()),
            headers={"content-type": response.content_type},
            status=response.status,
            reason=HTTPStatus(response.status).phrase,
            preload_content=False,
        )
        return adapter.build_response(request, raw)

    requests.adapters.HTTPAdapter.send = send


def _patch_urllib(urllib_request: ModuleType) -> None:
    def send(_: Any, request: Any) -> Any:
        (response,) = wit.send([_request(request.get_method(), request.full_url, request.data)])
        if response is None:
            raise urllib_request.URLError(_refusal(request.full_url))
        headers = urllib_request.email.message_from_string(f"content-type: {response.content_type}")
        body = io.BytesIO(response.body.encode())
        opened = urllib_request.addinfourl(body, headers, request.full_url, response.status)
        opened.msg = opened.reason = HTTPStatus(response.status).phrase
        return opened

    urllib_request.HTTPHandler.http_open = urllib_request.HTTPSHandler.https_open = send
