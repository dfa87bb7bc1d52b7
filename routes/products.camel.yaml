# Looks up a product and sends the result to the message's JMSReplyTo. While the catalogue is down,
# the route cached-product returns the last value seen. It is the `fallback` in triage.yaml.
- beans:
    - name: lastSeen # This cache is in memory, so a restart or an edit empties it.
      type: java.util.concurrent.ConcurrentHashMap

- route:
    id: products
    from:
      uri: jms:queue:products
      steps:
        - setVariable:
            name: sku
            jsonpath: $.sku
        # Triage encodes the value, so a SKU such as A/1 stays one path segment.
        - toD: "{{env:PARTNER_URL:http://127.0.0.1:8099}}/catalogue/products/${variable.sku}?httpMethod=GET"
        - convertBodyTo:
            type: java.lang.String
        - setVariable:
            name: replaced
            method: { ref: lastSeen, method: "put(${variable.sku}, ${body})" }

- route:
    id: cached-product
    from:
      uri: direct:cached-product
      steps:
        - setBody:
            method: { ref: lastSeen, method: "get(${variable.sku})" }
        - filter:
            simple: ${body} == null
            steps:
              - throwException:
                  exceptionType: java.util.NoSuchElementException
                  message: No value of this product is cached.
