# A plain Camel route. It starts at a queue, so it is a feed and gets Triage's guarantees.
- route:
    id: orders
    from:
      uri: jms:queue:orders
      steps:
        - to: "{{env:PARTNER_URL:http://127.0.0.1:8099}}/orders"
