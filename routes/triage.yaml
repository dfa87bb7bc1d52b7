# yaml-language-server: $schema=../docs/triage.schema.json
# The settings for each partner and feed. docs/settings.md lists them all.
partners:
  warehouse:
    url: "{{env:PARTNER_URL:http://127.0.0.1:8099}}/warehouse/"
    idempotent: true
  bank:
    url: "{{env:PARTNER_URL:http://127.0.0.1:8099}}/bank/"
    idempotent: false
  wallet:
    url: "{{env:PARTNER_URL:http://127.0.0.1:8099}}/wallet/"
    timeout: 2s
    verify: direct:find-refund
    verify-after: 1s # The default is twice the timeout. The sample wallet never commits late.
  mailer:
    url: "{{env:PARTNER_URL:http://127.0.0.1:8099}}/mailer/"
    idempotent: true
  catalogue:
    url: "{{env:PARTNER_URL:http://127.0.0.1:8099}}/catalogue/"
    timeout: 2s
    fallback: direct:cached-product

feeds:
  orders:
    key: ${jsonpath($.order.id)}
    retry: { attempts: 4, first-wait: 500ms, multiplier: 2, jitter: none }
  payments:
    order: none
  receipts:
    order: none
  refunds:
    order: none
    retry: { first-wait: 500ms }
  renewals:
    order: none
  products:
    order: none
    reply: true
    retry: { attempts: 3, first-wait: 200ms }
