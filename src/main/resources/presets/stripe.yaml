# From "Errors" and "Advanced error handling" at docs.stripe.com, the retry logic of Stripe's Node
# library and its types, and the error codes in its Go library.
- status: 5xx
  header: { Stripe-Should-Retry: ^false$ }
  then: permanent
  acted: true
  why: Stripe would answer this key with the same error again. Check in Stripe whether the call took effect.
- status: [4xx, 5xx]
  header: { Stripe-Should-Retry: ^true$ }
  then: transient
  why: Stripe says that a retry may succeed.
- status: [409, 424]
  header: { Stripe-Should-Retry: ^false$ }
  then: permanent
  why: Stripe says that a retry would fail too.
- status: 409
  then: transient
  why: Stripe is still busy with another call on this key or object.
- status: 424
  then: transient
  acted: true
  why: A service that Stripe depends on failed.
- status: [400, 403]
  body: '"code"\s*:\s*"(?:api_key_expired|platform_api_key_expired|secret_key_required|testmode_charges_only)"'
  then: credential
  why: Our Stripe key is expired or of the wrong kind, or the account is not live.
- status: 400
  body: '"code"\s*:\s*"rate_limit"'
  then: transient
  why: Stripe is rate limiting us.
- status: 200
  method: POST
  path: /(?:charges|refunds?|payouts)$
  json: status = failed
  then: permanent
  acted: true
  why: Stripe created the charge, refund or payout, but it failed.
- status: 200
  json: error/type
  then: permanent
  acted: true
  why: Stripe sent an error inside a success.
