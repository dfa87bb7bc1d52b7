# Reasons from the Drive API's guide "Resolve errors" and google.api.ErrorReason, and the statuses
# of google.rpc.Code.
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
