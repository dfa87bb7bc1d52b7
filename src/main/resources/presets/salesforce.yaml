# From the REST API Developer Guide, "Status Codes and Error Responses", and the SOAP API's list of
# exception codes. Two things are known only from clients: row locks also come wrapped in a trigger's
# error, and API_CURRENTLY_DISABLED, documented as a passing fault, also answers a user who has no
# API access. The GraphQL API's "Status Codes and Error Responses" and the JSforce client give the
# failures inside a 200.
- status: 400
  json: \d+/isSuccess = true
  then: permanent
  acted: true
  why: Salesforce carried out only some of the actions. The reply says which.
- status: 403
  body: REQUEST_LIMIT_EXCEEDED
  then: transient
  why: The Salesforce org has used up its API requests for now.
- status: [500, 503]
  body: '(?:"errorCode"\s*:\s*"|<faultcode>\w+:)REQUEST_LIMIT_EXCEEDED'
  then: transient
  acted: false
  why: The Salesforce org has used up its API requests for now.
- status: [4xx, 500]
  body: '"errorCode"\s*:\s*"(?:INVALID_SESSION_ID|INVALID_AUTH_HEADER|API_DISABLED_FOR_ORG|INVALID_OPERATION_WITH_EXPIRED_PASSWORD|ORG_LOCKED)"|"API is disabled for this [Uu]ser|<faultcode>\w+:INVALID_SESSION_ID<'
  then: credential
  acted: false
  why: Salesforce refuses our session, or the API is switched off for this user or org.
- status: [4xx, 500, 503]
  body: 'UNABLE_TO_LOCK_ROW|"errorCode"\s*:\s*"(?:SERVER_UNAVAILABLE|API_CURRENTLY_DISABLED)"'
  then: transient
  acted: false
  why: Salesforce could not lock the record, or is unavailable for now.
- status: 2xx
  body: '"hasErrors"\s*:\s*true|"success"\s*:\s*false|"httpStatusCode"\s*:\s*[45]\d\d|<success>false</success>'
  then: permanent
  acted: true
  why: Salesforce refused a part of the batch. The reply says which.
- status: 2xx
  method: [POST, PUT, PATCH, DELETE]
  json:
    - errors/*/message # GraphQL
    - \d+/isSuccess = false # invocable actions
    - graphs/*/isSuccessful = false
    - operation and state = Failed # a bulk job
  then: permanent
  acted: true
  why: Salesforce could not carry out all of the request. The reply says why.
