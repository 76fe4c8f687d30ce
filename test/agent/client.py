"""Plays an agent with the MCP project's own client. Run in a checkout: client.py DONEDECK MODE"""

import asyncio
import os
import sys
from typing import Any

from mcp import Client, StdioServerParameters

FINISH = {"outcome": "completed", "verify_command": "echo noise; test -f README.md"}


async def call(client: Client, tool: str, **arguments: object) -> Any:
    result = await client.call_tool(tool, arguments)
    assert not result.is_error, result
    return result.structured_content


async def work(donedeck: str, mode: str) -> None:
    server = StdioServerParameters(command=donedeck, args=["mcp"], env=dict(os.environ))
    async with Client(server, mode=mode, read_timeout_seconds=60) as client:
        assert "await_answer" in (client.instructions or "")
        names = sorted(tool.name for tool in (await client.list_tools()).tools)
        assert names == ["ask", "await_answer", "completion", "finish", "handover", "start"], names

        await call(client, "start", title="fix the callback", scope=["lib"])
        question = (await call(client, "ask", question="Keep the old URL?"))["id"]
        refusal = await call(client, "finish", **FINISH)
        assert refusal["status"] == "refused" and "Keep the old URL?" in refusal["unmet"][0]["evidence"], refusal

        waiting = asyncio.create_task(call(client, "await_answer", question=question))
        assert (await call(client, "completion"))["blocking"] == ["blockers"]
        assert not waiting.done()
        person = await asyncio.create_subprocess_exec(donedeck, "question", "resolve", question, "--answer", "Until 4.0")
        assert await person.wait() == 0
        assert (await waiting)["answer"] == "Until 4.0"

        assert (await call(client, "finish", **FINISH))["status"] == "finished"


if __name__ == "__main__":
    asyncio.run(work(*sys.argv[1:]))
