CREATE TABLE orders (id INTEGER PRIMARY KEY, item TEXT NOT NULL, paid INTEGER NOT NULL);
CREATE TABLE refunds (order_id INTEGER NOT NULL REFERENCES orders, amount INTEGER NOT NULL);
-- Rebuilt every night, so that a lookup needs no join.
CREATE TABLE order_summaries (id INTEGER PRIMARY KEY, item TEXT, paid INTEGER, refunded INTEGER);

INSERT INTO orders VALUES (1042, 'teapot', 40);
INSERT INTO order_summaries VALUES (1042, 'teapot', 40, 0);
-- Made this morning, after the summaries were built.
INSERT INTO refunds VALUES (1042, 40);
