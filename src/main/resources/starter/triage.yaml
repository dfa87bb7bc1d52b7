# yaml-language-server: $schema=triage.schema.json
partners:
  shop:
    url: "{{env:PARTNER_URL:http://127.0.0.1:8099}}/"
    # Set this to true if the partner honours Idempotency-Key, or if a repeated call is harmless.
    # While it is false, a failed POST is dead-lettered if the partner may have acted on it.
    idempotent: false
    # auth: { bearer-file: /run/secrets/shop }

feeds:
  orders:
    # Messages with the same JMSXGroupID are delivered in sequence. Others go in any order.
    order: key
    # key: ${jsonpath($.order.id)}
    # retry: { attempts: 12, first-wait: 1s, max-wait: 5m }

# alerts:
#   to: ["{{env:CHAT_WEBHOOK}}"]   # Slack, Teams, Google Chat or Discord. Try it with `triage alert test`.
