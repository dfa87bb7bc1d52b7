# Pays a refund into a customer's wallet. The call is not idempotent, so if its reply is lost,
# Triage runs the wallet's verify route, and repeats the call only if the refund is not there.
- route:
    id: refunds
    from:
      uri: jms:queue:refunds
      steps:
        - to:
            id: refund
            uri: "{{env:PARTNER_URL:http://127.0.0.1:8099}}/wallet/refunds"

- route:
    id: find-refund
    from:
      uri: direct:find-refund
      steps:
        - toD: "{{env:PARTNER_URL:http://127.0.0.1:8099}}/wallet/refunds/${jsonpath($.order)}?httpMethod=GET"
        - setHeader:
            name: triageActed
            jsonpath: $.refunded
