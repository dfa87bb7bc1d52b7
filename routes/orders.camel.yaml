# Orders go to the warehouse. It honours Idempotency-Key, so Triage can safely retry a failed call.
- route:
    id: orders
    from:
      uri: jms:queue:orders
      steps:
        - to: jslt:order.jslt # Keeps decimals exact and escapes text. See docs/mapping.md.
        - to: "{{env:PARTNER_URL:http://127.0.0.1:8099}}/warehouse/orders"
