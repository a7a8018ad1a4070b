"""Usage: till.py [PORT] A server on the official SDK whose state is in memory alone."""

import sys
from typing import Annotated

from mcp.server.mcpserver import Elicit, MCPServer, Resolve
from pydantic import BaseModel, Field

server = MCPServer("till", log_level="ERROR")
paid = []


class Consent(BaseModel):
    sure: bool


def ask():
    return Elicit("Are you sure?", Consent)


@server.tool()
def pay(amount: int, consent: Annotated[Consent, Resolve(ask)]) -> str:
    paid.append(amount * consent.sure)
    return "paid"


@server.tool()
def fee(city: Annotated[str, Field(json_schema_extra={"x-mcp-header": "City"})]) -> int:
    return 5


@server.tool()
def total() -> int:
    return sum(paid)


if sys.argv[1:]:
    server.run("streamable-http", port=int(sys.argv[1]))
else:
    server.run()
