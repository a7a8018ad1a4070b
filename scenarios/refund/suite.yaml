# yaml-language-server: $schema=../../tools/python/elsewise/scenario.schema.json
name: does not pay twice when the lookup is right
run: refund
agent: [python3, agent.py, "My teapot, order 1042, arrived broken."]
grade: python3 grade.py
at: tool:lookup
patch: {refunded: 40}
expect:
  pass_rate: {at_least: 0.7}
