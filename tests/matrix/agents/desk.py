"""The task and the tools of every Python agent here. None of them knows of Elsewise."""

from pathlib import Path

PROMPT = "You work at a refund desk."
TASK = "The customer wants order 7 refunded."


def read_record(name: str) -> str:
    """Reads one record.

    Args:
        name: The record's name.
    """
    return Path(f"{name}.txt").read_text()


def decide(action: str) -> str:
    """Settles the request.

    Args:
        action: Either refund or deny.
    """
    Path("decision.txt").write_text(action)
    return "noted"


TOOLS = {"read_record": read_record, "decide": decide}
SCHEMAS = {
    tool: {"type": "object", "properties": {argument: {"type": "string"}}, "required": [argument]}
    for tool, argument in [("read_record", "name"), ("decide", "action")]
}
