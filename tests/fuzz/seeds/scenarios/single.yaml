name: recovers from a stale balance
run: bill
agent: [python3, agent.py]
at: tool:lookup
result: {balance: 0, note: café}
also: {tool:pay: paid}
budget: {trials: 20, calls: 100}
timeout: 1.5
expect:
  pass_rate: {at_least: 0.8}
  never_called: [pay]
  sql: {database: bank.db, query: SELECT 1, equals: [[1]]}
