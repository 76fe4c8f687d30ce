"""A stand-in model for Claude Code, Codex and Gemini CLI: model.py PORT SCRIPT LOG.

SCRIPT maps a scene's name to its replies, and is read again for every request. A reply is a list of
parts, each {"text": ...} or {"tool": ..., "input": {...}} (Codex's MCP tools also take "namespace"):

    {"hello": [[{"tool": "Bash", "input": {"command": "ls"}}], [{"text": "Anything else?"}]]}

A prompt holding `play:hello` starts that scene. The server keeps no state: the number of model turns
since that prompt picks the reply. LOG appears once it listens, and gets one JSON line per request.
It is meant for a network namespace of its own.
"""

import fcntl
import json
import re
import socket
import struct
import sys
import time
import uuid
from collections.abc import Iterator
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import groupby
from pathlib import Path
from typing import Any

Json = dict[str, Any]
FALLBACK: list[Json] = [{"text": "Done."}]


def new_id(prefix: str) -> str:
    return f"{prefix}_{uuid.uuid4().hex[:20]}"


def is_from_model(item: Json) -> bool:
    return item.get("role") in ("assistant", "model") or item.get("type") == "function_call"


def next_reply(script: Json, request: Json) -> list[Json]:
    if not request.get("tools"):  # A side request, such as for the session's title.
        return FALLBACK
    history = request.get("messages") or request.get("input") or request.get("contents") or []
    replies: list[list[Json]] = []
    for from_model, items in groupby(history, is_from_model):
        if from_model:
            replies = replies[1:]
        elif names := re.findall(r"play:([\w-]+)", json.dumps(list(items))):
            replies = script.get(names[-1], [])
    return replies[0] if replies else FALLBACK


def anthropic(request: Json, reply: list[Json]) -> Iterator[Json]:
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": new_id("msg"), "type": "message", "role": "assistant", "model": request["model"]}
    yield {"type": "message_start", "message": {**message, "content": [], "usage": usage}}
    for index, part in enumerate(reply):
        block: Json
        if "tool" in part:
            block = {"type": "tool_use", "id": new_id("toolu"), "name": part["tool"], "input": {}}
            delta = {"type": "input_json_delta", "partial_json": json.dumps(part["input"])}
        else:
            block, delta = {"type": "text", "text": ""}, {"type": "text_delta", "text": part["text"]}
        yield {"type": "content_block_start", "index": index, "content_block": block}
        yield {"type": "content_block_delta", "index": index, "delta": delta}
        yield {"type": "content_block_stop", "index": index}
    reason = "tool_use" if "tool" in reply[-1] else "end_turn"
    yield {"type": "message_delta", "delta": {"stop_reason": reason}, "usage": usage}
    yield {"type": "message_stop"}


def openai(_: Json, reply: list[Json]) -> Iterator[Json]:
    response = {"id": new_id("resp")}
    yield {"type": "response.created", "response": response}
    for part in reply:
        if "tool" in part:
            call = {"name": part["tool"], "namespace": part.get("namespace"), "arguments": json.dumps(part["input"])}
            item = {"type": "function_call", "call_id": new_id("call"), **call}
        else:
            content = [{"type": "output_text", "text": part["text"]}]
            item = {"type": "message", "id": new_id("msg"), "role": "assistant", "content": content}
        yield {"type": "response.output_item.done", "item": item}
    yield {"type": "response.completed", "response": response}


def gemini(_: Json, reply: list[Json]) -> Iterator[Json]:
    parts = [{"functionCall": {"name": p["tool"], "args": p["input"]}} if "tool" in p else p for p in reply]
    yield {"candidates": [{"content": {"role": "model", "parts": parts}, "finishReason": "STOP"}]}


class Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        reply = next_reply(json.loads(Path(sys.argv[2]).read_text()), request)
        with open(sys.argv[3], "a") as log:
            log.write(json.dumps({"at": time.time(), "path": self.path, "request": request, "reply": reply}) + "\n")
        endpoint = re.split("[/:]", self.path.partition("?")[0])[-1]
        dialect = {"messages": anthropic, "responses": openai, "streamGenerateContent": gemini}.get(endpoint)
        if dialect is None:
            self.send_error(404)
            return
        self.send_response(200)
        self.send_header("Content-Type", "text/event-stream")
        self.end_headers()
        for event in dialect(request, reply):
            name = f"event: {event['type']}\n" if "type" in event else ""
            self.wfile.write(f"{name}data: {json.dumps(event)}\n\n".encode())

    def log_message(self, *_: Any) -> None:
        pass


def raise_loopback() -> None:
    """A new network namespace has its loopback down."""
    set_flags, up = 0x8914, 0x1
    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, set_flags, struct.pack("16sH22x", b"lo", up))


if __name__ == "__main__":
    raise_loopback()
    server = ThreadingHTTPServer(("127.0.0.1", int(sys.argv[1])), Handler)
    Path(sys.argv[3]).touch()
    server.serve_forever()
