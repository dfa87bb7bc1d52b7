# No variable or file that is named here exists in a test, except those of the LOCAL server.
partners:
  shop:
    url: "{{env:LOCAL_URL}}/shop/"
    idempotent: true
    circuit-after: 2
    auth:
      oauth2:
        token-url: "{{env:LOCAL_URL}}/token"
        client-id: "{{env:SHOP_CLIENT}}"
        client-secret-file: no-such-folder/shop
    sign: { secret: "{{env:SHOP_SIGNING}}" }
    tls: { certificate: no-such-folder/shop.p12 }
  local:
    url: "{{env:LOCAL_URL}}/real/"
feeds:
  held: { order: strict }
alerts:
  to: ["{{env:ON_CALL}}", "{{env:LOCAL_URL}}/alerts"]
