- onException:
    exception: [org.apache.camel.http.base.HttpOperationFailedException]
    onWhen: { simple: "${exception.statusCode} == 418" }
    handled: { constant: "true" }
    steps:
      - log: handled
- from:
    uri: jms:queue:charges
    steps:
      - setHeader: { name: CamelHttpPath, constant: cards }
      - to: { id: charge, uri: "https://bank.example/charges" }
      - removeHeader: { name: CamelHttpPath }
      - setHeader: { name: Seen, simple: "${header.asked}${header.triageActed}${exchangeProperty.triageStep} ${header.CamelHttpResponseCode}" }
      - to: https://mailer.example/receipts
- from:
    uri: jms:queue:baskets
    steps:
      - split:
          tokenize: ","
          steps:
            - to: https://bank.example/charges
- from:
    uri: jms:queue:tried
    steps:
      - doTry:
          steps:
            - to: https://bank.example/charges
            - doCatch:
                exception: [java.lang.Exception]
                steps:
                  - to: https://mailer.example/apologies
- from:
    uri: jms:queue:orders
    steps:
      - setHeader: { name: Idempotency-Key, simple: "order-${body}" }
      - to: https://shop.example/orders
      - removeHeader: { name: Idempotency-Key }
      - to: https://mailer.example/receipts
- from:
    uri: jms:queue:rows
    steps:
      - to: "sql:insert into entries values (#)?dataSource=#database"
- from:
    uri: jms:queue:plain
    steps:
      - to: https://plain.example/charges
      - to: https://mailer.example/receipts
- from:
    uri: direct:later
    steps:
      - to: https://mailer.example/later
- route:
    from:
      uri: direct:find-charge
      steps:
        - setHeader: { name: asked, simple: "${exchangeProperty.triageStep} ${body}" }
        - setHeader: { name: Customer, simple: "${header.Customer}" }
        - setHeader: { name: key, simple: "${exchangeProperty.triageIdempotencyKey}" }
        - to: https://bank.example/charges?httpMethod=GET
        - filter:
            simple: "${header.Found} != null"
            steps:
              - setHeader: { name: triageActed, simple: "${header.Found}" }
- from:
    uri: direct:search
    steps:
      - setHeader: { name: triageActed, constant: "false" }
      - setBody: { simple: "${header.Idempotency-Key}" }
      - to: https://plain.example/search
      - filter:
          simple: "${bodyAs(String)} != 'none'"
          steps:
            - setHeader: { name: triageActed, constant: { expression: "true", resultType: java.lang.Boolean } }
- from:
    uri: direct:find-row
    steps:
      - to: "sql:select count(*) > 0 from entries?dataSource=#database&outputType=SelectOne&outputHeader=triageActed"
