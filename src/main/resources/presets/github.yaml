# From "Troubleshooting the REST API" and "Rate limits and query limits for the GraphQL API" at
# docs.github.com, and GitHub's Octokit libraries. The GraphQL API reports its errors inside a 200.
# `wait` applies when a reply names none. Only a preset can set it.
- status: [403, 429]
  body: '(?i)secondary rate limit|abuse detection|API rate limit (?:already )?exceeded'
  then: transient
  wait: 1m
  why: GitHub is rate limiting us.
- status: 200
  body: '"errors"\s*:\s*\[\s*\{[^{}]*(?:"type"\s*:\s*"RATE_LIMIT(?:ED)?"|secondary rate limit)'
  then: transient
  wait: 1m
  why: GitHub is rate limiting our GraphQL requests.
- status: 200
  body: '"errors"\s*:\s*\[\s*\{[^{}]*"type"\s*:\s*"INSUFFICIENT_SCOPES"'
  then: credential
  why: Our GitHub token lacks a scope.
- status: 403
  body: 'Maximum number of login attempts exceeded|account was suspended|installation has been suspended|suspended your access|SAML enforcement'
  then: credential
  why: GitHub has blocked our token or account.
- status: 200
  body: '"errors"\s*:\s*\[\s*\{\s*"message"\s*:\s*"Something went wrong while executing your query'
  then: transient
  acted: true
  why: GitHub's GraphQL API failed or timed out part-way.
- status: 200
  body: '^\s*\{\s*"errors"\s*:\s*\[\s*\{'
  then: permanent
  why: GitHub rejected the GraphQL request.
- status: 200
  body: '^\s*\{\s*"data"\s*:.*"errors"\s*:\s*\[\s*\{.*"locations"\s*:'
  then: permanent
  acted: true
  why: GitHub could not carry out all of the GraphQL request.
