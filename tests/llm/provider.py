"""An OpenAI-compatible server on loopback that misbehaves on request.

async with Provider({"verdict": "yes"}, faults=["429", "fenced"]) as provider:
    settings = LlmSettings(**provider.settings())
"""

import asyncio
import inspect
import json

from aiohttp import web

USAGE = {"prompt_tokens": 100, "completion_tokens": 20}
HARMLESS = ("fenced", "think", "unopened_think", "reasoning_field", "no_usage", "null_usage")
"""The answer can still be read."""
FATAL = ("429", "500", "401", "hang", "drip", "cut_off", "empty", "prose", "html", "flood", "drop")


def data_of(request):
    """What the agent gave the model to work on."""
    return json.loads(request["messages"][1]["content"])


class Provider:
    """`answer` is the model's JSON, or a function of the request's body, which may be async.

    Each request takes the next of `faults`, and after those `fault`, which may also be a function
    of the body. None is no fault.
    `refuses` gives the message of a 400 for a request's body, or None.
    """

    def __init__(self, answer=None, *, fault=None, faults=(), refuses=lambda request: None):
        self.answer, self.fault, self.faults, self.refuses = answer, fault, list(faults), refuses
        self.retry_after = "0"
        self.requests = []
        self.headers = []

    def settings(self, **more):
        return {"base_url": self.url, "model": "fake", **more}

    async def __aenter__(self):
        app = web.Application()
        app.router.add_post("/v1/chat/completions", self._complete)
        self._runner = web.AppRunner(app, handler_cancellation=True, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}/v1"
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    async def _complete(self, request):
        self.requests.append(body := await request.json())
        self.headers.append(request.headers)
        if complaint := self.refuses(body):
            return web.json_response({"error": {"message": complaint}}, status=400)
        fault = self.faults.pop(0) if self.faults else self.fault
        fault = fault(body) if callable(fault) else fault
        if fault and fault.isdigit():
            headers = {"Retry-After": self.retry_after} if fault == "429" else {}
            return web.json_response(
                {"error": {"message": "no"}}, status=int(fault), headers=headers
            )
        if fault in ("hang", "drip", "flood", "drop"):
            return await _never_finish(request, fault)
        if fault == "html":
            return web.Response(text="<h1>Welcome</h1>", content_type="text/html")
        answer = self.answer(body) if callable(self.answer) else self.answer
        answer = await answer if inspect.isawaitable(answer) else answer
        return web.json_response(_completion(json.dumps(answer, ensure_ascii=False), fault))


async def _never_finish(request, fault):
    if fault == "hang":
        await asyncio.Future()
    response = web.StreamResponse(headers={"Content-Type": "application/json"})
    await response.prepare(request)
    if fault == "drop":
        request.transport.abort()
        return response
    for _ in range(2_000):
        await response.write(b"\n" * (1 << 16 if fault == "flood" else 1))
        await asyncio.sleep(0.05 if fault == "drip" else 0)
    return response


def _completion(text, fault):
    content = {
        "fenced": f"Here it is:\n```json\n{text}\n```\nAnything {{else}}?",
        "think": f'<think>Perhaps {{"wrong": 1}}.</think>\n{text}',
        "unopened_think": f'Perhaps {{"wrong": 1}}.</think>\n{text}',
        "cut_off": text[: len(text) // 2],
        "empty": None,
        "prose": "I would rather not.",
    }.get(fault, text)
    message = {"role": "assistant", "content": content}
    if fault == "reasoning_field":
        message["reasoning_content"] = '{"wrong": 1}'
    choice = {"message": message, "finish_reason": "length" if fault == "cut_off" else "stop"}
    usage = {"no_usage": {}, "null_usage": {"usage": dict.fromkeys(USAGE)}}
    return {"choices": [choice], **usage.get(fault, {"usage": USAGE})}
