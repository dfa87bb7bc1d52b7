# Reasons from the Drive API's guide "Resolve errors" and google.api.ErrorReason, and the statuses
# of google.rpc.Code. The failures inside a 200 are from the response types of Google's Node.js
# client, its guides to batch requests, and the statuses that the Maps clients read.
- status: [403, 429]
  body: '"reason"\s*:\s*"(?:(?:user|sharing)?[Rr]ateLimitExceeded|dailyLimitExceeded|quotaExceeded|concurrentLimitExceeded|RATE_LIMIT_EXCEEDED)"|"status"\s*:\s*"RESOURCE_EXHAUSTED"'
  then: transient
  why: A Google rate limit or quota is used up for now.
- status: [400, 403]
  body: '"reason"\s*:\s*"(?:keyInvalid|keyExpired|accessNotConfigured|domainPolicy|API_KEY_[A-Z_]+|SERVICE_DISABLED|BILLING_DISABLED|CONSUMER_SUSPENDED|ACCESS_TOKEN_SCOPE_INSUFFICIENT)"'
  then: credential
  why: Google refuses our key or scope, or the API is switched off for the project.
- status: 403
  body: '"reason"\s*:\s*"(?:insufficientFilePermissions|appNotAuthorizedToFile|fileNotDownloadable|numChildrenInNonRootLimitExceeded)"'
  then: permanent
  why: Google refuses this for one file or folder; the credential is fine.
- status: 409
  body: '"status"\s*:\s*"ABORTED"'
  then: transient
  why: Google aborted the call because of a concurrent change.
- status: 499
  body: '"status"\s*:\s*"CANCELLED"'
  then: transient
  acted: true
  why: Google cancelled the call part-way.
- status: 200
  path: ^/maps/api/
  json: status = OVER_QUERY_LIMIT|UNKNOWN_ERROR
  then: transient
  acted: false
  why: Google Maps is rate limiting us, or failed for now.
- status: 200
  path: ^/maps/api/
  json: status = REQUEST_DENIED|OVER_DAILY_LIMIT
  then: credential
  acted: false
  why: Google Maps refuses our key, or its billing is not in order.
- status: 200
  path: ^/maps/api/
  json: status = INVALID_REQUEST
  then: permanent
  acted: false
  why: Google Maps rejected the request.
- status: 200
  method: [POST, PUT, PATCH, DELETE]
  json:
    - done = true and error # a long-running operation, or Apps Script
    - error/errors # Compute Engine
    - executionId and error # Cloud Functions
    - status/errorResult # a BigQuery job
    - \d+/error/code # a streamed reply
  then: permanent
  acted: true
  why: Google began the operation, and it failed.
- status: 200
  method: [POST, PUT, PATCH, DELETE]
  json:
    - insertErrors|partialFailureError|reportErrors|payloadErrors|batchFailures|eventFailures
    - failed(AdGroupIds|LineItemIds|AlertStatus|Requests)
    - hasFailures = true # Campaign Manager
    - status/\d+/code = [1-9]\d* # Firestore
    - createdPeople|updateResult/*/status/code = [1-9]\d* # People
    - responses/\d+/error # Vision
    - entries/\d+/errors # Content API for Shopping
    - errors/\d+/code|path|locations|extensions # not BigQuery's, which may be warnings
  then: permanent
  acted: true
  why: Google took only a part of the batch. The reply lists the entries that failed.
- status: 200
  header: { Content-Type: ^multipart/mixed }
  body: '\nHTTP/1\.1 [45]\d\d'
  then: permanent
  acted: true
  why: A call in the batch request failed. The reply says which.
