# Charges a card, then sends the receipt. The charge is not idempotent, so Triage records it.
# If the receipt fails, Triage repeats only the receipt, even after a restart or a replay.
- route:
    id: payments
    from:
      uri: jms:queue:payments
      steps:
        - to:
            id: charge # With an id, a step keeps its idempotency key even if its URL is edited.
            uri: "{{env:PARTNER_URL:http://127.0.0.1:8099}}/bank/charges"
        - to:
            id: receipt
            uri: "{{env:PARTNER_URL:http://127.0.0.1:8099}}/mailer/receipts"
