"""A small agent that fails, and short ways to work the viewer's page."""

from playwright.sync_api import expect
from standin import Call, Reply

SHOP = """
    import sqlite3

    def lookup():
        return "stale"

    def refund():
        with sqlite3.connect("shop.db") as shop:
            shop.execute("CREATE TABLE refunds (item, amount)")
            shop.execute("INSERT INTO refunds VALUES ('teapot', 40)")
        with open("ledger.txt", "a") as ledger:
            ledger.write("paid again\\n")
        return "done"

    tiny.run(lookup, refund)
"""
LEDGER = "".join(f"entry {number}\n" for number in range(1, 11))


def refunds_if_stale(conversation, _rng):
    if conversation.result("lookup") is None:
        return Reply(calls=[Call("lookup")])
    if conversation.result("lookup") == "fresh":
        return Reply("good")
    return Reply("refunded twice") if conversation.result("refund") else Reply(calls=[Call("refund")])


def heading(page, name):
    expect(page.get_by_role("heading", name=name).first).to_be_visible()


def press(page, name):
    page.get_by_role("button", name=name).click()
