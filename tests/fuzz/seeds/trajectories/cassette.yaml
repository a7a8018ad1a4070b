interactions:
- request:
    method: POST
    uri: http://127.0.0.1/v1/chat/completions?key=dummy-0123456789
    headers: {authorization: [Bearer dummy-9876543210]}
    body: '{"model":"m","messages":[{"role":"system","content":"Be brief."},{"role":"user","content":"Café?"}]}'
  response:
    status: {code: 200}
    body: {string: '{"choices":[{"message":{"role":"assistant","content":null,"tool_calls":[{"id":"a","type":"function","function":{"name":"f","arguments":"{\"n\":1}"}}]}}]}'}
