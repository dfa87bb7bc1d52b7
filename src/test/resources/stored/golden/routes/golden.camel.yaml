- onException:
    exception: [ java.lang.IllegalStateException ]
    continued: { constant: true }
    steps:
      - to: http://shop.example/failures
- route:
    id: plain
    from:
      uri: jms:queue:plain
      steps:
        - to: { id: charge, uri: "http://bank.example/charges?kind=card" }
        - setHeader: { name: X-Tenant, constant: north }
        - setHeader: { name: Authorization, constant: Bearer abc }
        - to: http://shop.example/api?op=reserve
        - to: http://shop.example/api?op=confirm&httpMethod=PATCH
        - toD: http://shop.example/orders/${header.order}
        - enrich: { constant: "http://shop.example/prices?httpMethod=GET" }
        - to: direct:receipt
        - to: direct:receipt
- route:
    from:
      uri: direct:receipt
      steps:
        - to: { uri: "http://shop.example/receipts", parameters: { lang: en } }
- route:
    id: parts
    from:
      uri: jms:queue:parts
      steps:
        - split:
            tokenize: ","
            steps:
              - to: http://bank.example/charges
              - loop: { constant: 2, steps: [ { to: { id: fee, uri: "http://bank.example/fees" } } ] }
        - multicast:
            steps:
              - to: http://shop.example/a
              - to: http://shop.example/b
        - setBody: { constant: "<l><i>1</i><i>2</i></l>" }
        - split: { xpath: /l/i, steps: [ { to: "jms:queue:lines" } ] }
- route:
    id: recipients
    from:
      uri: jms:queue:recipients
      steps:
        - recipientList:
            constant: "http://bank.example/pay?who=B&at=1,http://bank.example/a%20b?tel=%2B44,jms:queue:out"
        - routingSlip:
            constant: "http://bank.example/pay?who=A,https://bank.example:8443/a%2Fb,direct:receipt"
- route:
    id: others
    from:
      uri: jms:queue:others
      steps:
        - to: jms:queue:out
        - to: file:target/golden?fileName=log.txt&fileExist=Append
        - throwException: { exceptionType: java.lang.IllegalStateException, message: "no" }
        - doTry:
            steps:
              - throwException: { exceptionType: java.io.IOException, message: "no" }
              - doCatch: { exception: [ java.io.IOException ], steps: [ { to: "http://shop.example/caught" } ] }
