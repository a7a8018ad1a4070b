run: bill
agent: python3 agent.py
scenarios:
  - &first
    name: crossed
    matrix: {model: [a, b], seed: [1, 2]}
    write: {a.txt: b}
    expect: {effect: {at_most: -0.1}, file: {path: a.txt, contains: b}}
  - <<: *first
    name: listed
    matrix: [{faults: all}, {name: c, remove: a.txt, edit_prompt: {a: b}}]
---
- run: bill
  prompt: |
    Two
    lines.
  expect: {no_worse_than: {baseline: b.json, margin: 0.1}, identical_replay: true}
