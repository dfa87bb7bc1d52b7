# From "Troubleshooting the REST API" and "Rate limits and query limits for the GraphQL API" at
# docs.github.com, and GitHub's Octokit libraries and OpenAPI description. The GraphQL API reports
# its errors inside a 200. A field of `data` that has a value was carried out.
# `wait` applies when a reply names none. Only a preset can set it.
- status: [403, 429]
  body: '(?i)secondary rate limit|abuse detection|API rate limit (?:already )?exceeded'
  then: transient
  wait: 1m
  why: GitHub is rate limiting us.
- status: 403
  body: 'Maximum number of login attempts exceeded|account was suspended|installation has been suspended|suspended your access|SAML enforcement'
  then: credential
  why: GitHub has blocked our token or account.
- status: 200
  json: errors/*/message = Something went wrong while executing your query.*|timedout
  then: transient
  acted: true
  why: GitHub's GraphQL API failed or timed out part-way.
- status: 200
  json:
    - errors/*/type = RATE_LIMIT(ED)? and data/*
    - errors/*/message = .*secondary rate limit.* and data/*
  then: transient
  acted: true
  wait: 1m
  why: GitHub began to rate limit us part-way through the GraphQL request.
- status: 200
  json:
    - errors/*/type = RATE_LIMIT(ED)?
    - errors/*/message = .*secondary rate limit.*
  then: transient
  acted: false
  wait: 1m
  why: GitHub is rate limiting our GraphQL requests.
- status: 200
  json: errors/*/type = INSUFFICIENT_SCOPES and data/*
  then: credential
  acted: true
  why: Our GitHub token lacks a scope for a part of the GraphQL request.
- status: 200
  json: errors/*/type = INSUFFICIENT_SCOPES
  then: credential
  acted: false
  why: Our GitHub token lacks a scope.
# GraphQL leaves `data` out only when it has not begun to carry out the request.
- status: 200
  json: [errors and data, 'errors and data = null|\{}']
  then: permanent
  acted: true
  why: GitHub could not carry out all of the GraphQL request.
- status: 200
  method: POST
  json: errors
  then: permanent
  acted: false
  why: GitHub rejected the GraphQL request.
- status: [202, 207]
  json: errors
  then: permanent
  acted: true
  why: GitHub took only a part of the batch. The reply lists the entries that failed.
