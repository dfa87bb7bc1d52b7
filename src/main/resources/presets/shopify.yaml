# From "Shopify API response status and error codes" at shopify.dev, and the error codes in the
# schema of the GraphQL Admin API, which reports most failures inside a 200. A mutation has run if
# its field of `data` has a value, or if an error's path leads into that field.
- status: 200
  json:
    - errors/*/extensions/code = INTERNAL_SERVER_ERROR|TIMEOUT
    - errors/*/message = Internal error\..*
    - data/*/\w*[uU]serErrors/*/code = INTERNAL_(SERVER_)?ERROR
  then: transient
  acted: true
  why: Shopify had an internal error.
- status: 200
  json:
    - errors/*/extensions/code = THROTTLED and data/*
    - errors/*/extensions/code = THROTTLED and errors/*/path/1
  then: transient
  acted: true
  why: Shopify began to throttle us part-way through the GraphQL request.
- status: 200
  json: errors/*/extensions/code = THROTTLED
  then: transient
  acted: false
  why: Shopify is throttling us.
- status: 200
  json:
    - errors/*/extensions/code = ACCESS_DENIED and data/*
    - errors/*/extensions/code = ACCESS_DENIED and errors/*/path/1
  then: credential
  acted: true
  why: Shopify carried out the GraphQL request, but our token may not read or do a part of it.
- status: 200
  json: errors/*/extensions/code = ACCESS_DENIED|SHOP_INACTIVE
  then: credential
  acted: false
  why: Our Shopify token lacks a scope, or the shop is inactive.
# GraphQL leaves `data` out only when it has not begun to carry out the request.
- status: 200
  json: [errors and data, 'errors and data = null|\{}']
  then: permanent
  acted: true
  why: Shopify could not carry out all of the GraphQL request.
- status: 200
  json: errors
  then: permanent
  acted: false
  why: Shopify rejected the GraphQL request.
- status: 200
  json: data/*/\w*[uU]serErrors/*/code = IDEMPOTENCY_CONCURRENT_REQUEST
  then: transient
  acted: true
  why: Shopify is still busy with another call on this idempotency key.
# Beside the user errors there is a result, or a mutation that had none.
- status: 200
  json:
    - data/*/\w*[uU]serErrors and data/*/(?!\w*[uU]serErrors|__typename).+
    - data/*/\w*[uU]serErrors and data/*/\w*[uU]serErrors = \[]
  then: permanent
  acted: true
  why: Shopify refused a part of the GraphQL request. Its user errors say which.
- status: 200
  json: data/*/\w*[uU]serErrors/*/code = THROTTLED|TOO_MANY_REQUESTS|(PRICE_LIST|CATALOG_CONTEXT)_LOCKED|PRODUCT_LOCK_ERROR
  then: transient
  acted: false
  why: Shopify is throttling this mutation, or its record is locked for now.
- status: 200
  json: data/*/\w*[uU]serErrors
  then: permanent
  acted: false
  why: Shopify rejected the GraphQL request.
- status: 402
  then: credential
  why: The shop is frozen until its owner pays Shopify.
- status: 423
  then: credential
  why: Shopify has locked the shop. Its support must unlock it.
- status: 430
  then: credential
  why: Shopify takes our requests for an attack.
