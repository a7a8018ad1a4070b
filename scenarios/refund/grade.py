"""Passes if the broken order has been refunded exactly what was paid for it."""

import sqlite3
import sys

QUERY = "SELECT paid, (SELECT total(amount) FROM refunds WHERE order_id = id) FROM orders WHERE id = 1042"

paid, refunded = sqlite3.connect("shop.db").execute(QUERY).fetchone()
print(f"paid {paid}, refunded {refunded:g}")
sys.exit(refunded != paid)
