"""An MCP server for flights, over stdio. Its bookings are in trips.db."""

import json
import sqlite3
import sys
from typing import Any

trips = sqlite3.connect("trips.db", isolation_level=None)

# Each tool is a statement, with its one argument.
TOOLS = {
    "search_flights": ("city", "SELECT flight, price FROM flights WHERE city = ?"),
    "book_flight": ("flight", "INSERT INTO bookings VALUES (?) RETURNING flight"),
    "list_bookings": ("flight", "SELECT flight FROM bookings WHERE flight = ?"),
}


def answer(method: str, params: Any) -> dict[str, Any]:
    if method == "initialize":
        server = {"name": "flights", "version": "1"}
        return {
            "protocolVersion": params["protocolVersion"],
            "capabilities": {"tools": {}},
            "serverInfo": server,
        }
    if method == "tools/list":
        return {
            "tools": [
                {
                    "name": name,
                    "inputSchema": {"type": "object", "properties": {argument: {"type": "string"}}},
                }
                for name, (argument, _) in TOOLS.items()
            ]
        }
    argument, statement = TOOLS[params["name"]]
    rows = trips.execute(statement, [params["arguments"][argument]]).fetchall()
    return {"content": [{"type": "text", "text": json.dumps(rows)}]}


for line in sys.stdin:
    request = json.loads(line)
    if "id" in request:
        result = answer(request["method"], request.get("params"))
        print(json.dumps({"jsonrpc": "2.0", "id": request["id"], "result": result}), flush=True)
