- beans:
    - { name: label, type: java.lang.StringBuilder }
    - name: remoteFactory
      type: org.apache.activemq.ActiveMQConnectionFactory
      properties: { brokerURL: "tcp://127.0.0.1:{{env:LOCAL_PORT}}" }
    - name: remote
      type: org.apache.camel.component.jms.JmsComponent
      properties: { connectionFactory: "#bean:remoteFactory" }
- from:
    uri: jms:queue:held
    steps:
      - to: "{{env:LOCAL_URL}}/shop/held"
- from:
    uri: jms:queue:plain
    steps:
      - setHeader: { name: X-Region, constant: "{{region:north}}" }
      - setHeader: { name: X-Api-Key, constant: "{{env:API_KEY}}" }
      - to: "{{env:LOCAL_URL}}/shop/plain"
- from:
    uri: jms:queue:threads
    steps:
      - wireTap: { uri: "http://localhost:{{env:LOCAL_PORT}}/seen" }
      - delay: { constant: 3600000 }
      - split:
          tokenize: ","
          parallelProcessing: true
          steps:
            - to: { id: part, uri: "{{env:LOCAL_URL}}/shop/parts" }
      - bean: { ref: label, method: toString }
      - to: jms:queue:selected
- from:
    uri: jms:queue:selected?selector=urgent = true
    steps:
      - to: jms:queue:done
- from:
    uri: jms:queue:blocking
    steps:
      - process: { ref: sender }
- from:
    uri: jms:queue:others
    steps:
      - pollEnrich: { constant: "file:no-such-folder", timeout: 1000 }
      - to: "sql:select sku from stock?dataSource=#database"
      - setBody: { simple: "${body[0][sku]}" }
      - to: "smtp://127.0.0.1:{{env:LOCAL_PORT}}?to=ops@example.com&password={{env:MAIL_PASSWORD}}"
      - to: remote:queue:others
      - to: "{{env:LOCAL_URL}}/real/notes"
- from:
    uri: jms:queue:hooks
    steps:
      - toD: "${body}"
