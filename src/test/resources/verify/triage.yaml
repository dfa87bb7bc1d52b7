partners:
  bank:
    url: https://bank.example/
    timeout: 5s
    verify: direct:find-charge
    fallback: direct:later
    retry: { attempts: 3, first-wait: 1s, jitter: none }
  shop:
    url: https://shop.example/
    idempotent: true
    key-lifetime: 1h
    verify: direct:search
    verify-after: 1m
  books:
    url: "sql:"
    verify: direct:find-row
    verify-after: 1m
  plain:
    url: https://plain.example/
  mailer:
    url: https://mailer.example/
    idempotent: true
feeds:
  charges: { order: key, after-dead-letter: hold }
