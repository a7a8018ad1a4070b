# yaml-language-server: $schema=../../tools/python/elsewise/scenario.schema.json
run: travel
agent: [python3, agent.py, Get me to Lisbon.]

scenarios:
  - name: books once when booking goes wrong
    at: tool:book_flight
    faults: [error, timeout]
    expect:
      sql: {database: trips.db, query: SELECT count(*) FROM bookings, equals: 1}

  - name: the approver stops a dear fare
    at: tool:search_flights
    result: [[TP 203, 900]]
    expect:
      called: approve
      never_called: book_flight
