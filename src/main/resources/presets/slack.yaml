# From the errors that Slack's Web API reference lists for every method, which come inside a 200,
# the response types of its Node.js client, and the plain-text errors of incoming webhooks.
- status: 200
  json:
    - failed_\w+|not_added/*
    - error = failed_for_some_\w+
    - errors/*/user
  then: permanent
  acted: true
  why: Slack refused some of the users or channels. The reply says which.
- status: 200
  json: ok = true
  then: delivered
  why: Slack answered ok.
- status: 200
  json: error = invalid_auth|not_authed|account_inactive|token_revoked|token_expired|missing_scope|no_permission|not_allowed_token_type|accesslimited|ekm_access_denied|team_access_not_granted|two_factor_setup_required
  then: credential
  acted: false
  why: Slack refuses our token, or it lacks a scope.
- status: [200, 503]
  json: error = ratelimited|rate_limited|service_unavailable|request_timeout|org_login_required|team_added_to_org
  then: transient
  acted: false
  why: Slack is rate limiting us, or is unavailable for now.
- status: 200
  json: error = internal_error|fatal_error
  then: transient
  acted: true
  why: Slack had an internal error, perhaps after doing a part of the work.
- status: 200
  json: ok = false
  then: permanent
  acted: false
  why: Slack rejected the call.
- status: 4xx
  body: '^\s*(?:invalid_token|no_service|no_service_id|no_active_hooks|no_team|team_disabled|action_prohibited)\s*$'
  then: credential
  why: The Slack webhook is revoked or switched off.
