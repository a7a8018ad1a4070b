"""The conformance cases in Python. agent.mjs has the same ones; the argument names the one to run."""

import asyncio
import json
import os
import random
import sys
from dataclasses import dataclass
from datetime import date

import elsewise
from elsewise import tool


@tool
def note(seen):
    """Puts what the agent saw into the run."""
    print(json.dumps(seen))


@tool
def checkpoint():
    return "here"


def basic():
    @tool(name="lookup", ignore=["trace"])
    def find(order, trace):
        return {"order": order, "balance": 40}

    try:
        found = find(7, trace=random.random())
    except TypeError as error:
        found = {"caught": str(error)}
    note(found)
    elsewise.outcome(found.get("balance") == 0, score=found.get("balance"))


def errors():
    class NotFound(Exception):
        pass

    @tool(effects="environment")
    def lookup():
        raise NotFound("no order 7")

    try:
        lookup()
    except NotFound as error:
        note(str(error))


def effects():
    ran = []
    for kind in ("memory", "environment", "remote"):
        tool(lambda kind=kind: ran.append(kind), name=kind, effects=kind)()
    checkpoint()
    elsewise.outcome("memory" in ran, score=len(ran))


def state():
    @dataclass
    class Order:
        day: date

    shop = elsewise.state("shop", {"orders": {}, "tags": set(), "log": [], "old": 1})
    log = shop["log"]

    @tool(effects="environment")
    def order(number):
        shop["orders"][number] = Order(date(2026, 1, 2))
        shop["tags"].add("new")
        log.append(number)
        del shop["old"]

    order(7)
    checkpoint()
    note([shop["orders"][7].day.year, shop["tags"] == {"new"}, log, "old" in shop])


def concurrent():
    @tool
    async def square(n):
        await asyncio.sleep(random.random() / 20)
        return n * n

    async def main():
        return await asyncio.gather(*(square(n) for n in range(8)))

    note(asyncio.run(main()))


def overtaken():
    async def main():
        second_done = asyncio.Event()

        @tool(effects="remote")
        async def fetch(n):
            if n == 1:
                await second_done.wait()

        async def use(n):
            await fetch(n)
            with open("order.txt", "a") as file:
                file.write(str(n))
            second_done.set()

        await asyncio.gather(use(1), use(2))

    asyncio.run(main())


def nested():
    @tool
    async def inner(n):
        return n + 1

    @tool(effects="environment")
    async def outer(n):
        return 10 * await inner(n)

    note(asyncio.run(outer(1)))


def noisy():
    note(tool(lambda: random.random(), name="roll")())


def world():
    for _ in range(int(os.environ.get("RETRIES", 0))):
        elsewise.random("backoff").random()
    dice = elsewise.random("dice")
    note({"draws": [dice.random(), dice.random()], "now": elsewise.now()})


def large():
    text = tool(lambda: "é\n😀" * 500_000, name="read", effects="environment")()
    note(text == "é\n😀" * 500_000)


def fickle():
    try:
        tool(lambda: 1, name=f"tool {random.random()}")()
    except elsewise.Stopped:
        print("was stopped", file=sys.stderr)


globals()[sys.argv[1]]()
