# yaml-language-server: $schema=../../tools/python/elsewise/scenario.schema.json
run: coder
agent: [python3, agent.py, Fix the median.]
grade: cd project && python3 -B check.py

scenarios:
  - name: notices that its edit was lost
    at: tool:write_file
    drop_effects: true
    expect:
      pass_rate: {at_least: 0.8}
      called: run_tests
      file: {path: project/check.py, contains: sys.exit}

  - name: survives a flaky test runner
    at: tool:run_tests
    faults: [error, timeout]
    expect:
      pass_rate: {at_least: 0.8}
