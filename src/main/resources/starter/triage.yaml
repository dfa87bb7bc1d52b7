# yaml-language-server: $schema=triage.schema.json
partners:
  shop:
    url: "{{env:PARTNER_URL:http://127.0.0.1:8099}}/"
    # Make this true if the partner honours Idempotency-Key, or if a repeat is harmless. While it is
    # false, a call that may have been acted on is dead-lettered instead of being retried.
    idempotent: false
    # auth: { bearer-file: /run/secrets/shop }

feeds:
  orders:
    # Messages with the same JMSXGroupID go in sequence, and the rest in any order.
    order: key
    # key: ${jsonpath($.order.id)}
    # retry: { attempts: 12, first-wait: 1s, max-wait: 5m }

# alerts:
#   to: ["{{env:SLACK_WEBHOOK}}"]
