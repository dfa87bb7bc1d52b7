# Error codes from the DynamoDB Developer Guide ("Error Handling") and the retry logic of AWS's
# Python and C++ SDKs. A code comes in a JSON __type or code, an XML <Code>, or x-amzn-ErrorType.
- status: [4xx, 503, 509]
  body: '(?:"(?:__type|[Cc]ode)"\s*:\s*"(?:[^"]*#)?|<Code>)(?:Throttling|(?:EC2|Request)?Throttled|TooManyRequests|ProvisionedThroughputExceeded|(?:Request|Bandwidth)LimitExceeded|LimitExceededException|SlowDown)(?:Exception)?["<]'
  then: transient
  acted: false
  why: AWS is throttling us.
- status: [4xx, 503, 509]
  header:
    x-amzn-ErrorType: '(?:^|#)(?:Throttling|(?:EC2|Request)?Throttled|TooManyRequests|ProvisionedThroughputExceeded|(?:Request|Bandwidth)LimitExceeded|LimitExceededException|SlowDown)(?:Exception)?\b'
  then: transient
  acted: false
  why: AWS is throttling us.
- status: 4xx
  body: '(?:"(?:__type|[Cc]ode)"\s*:\s*"(?:[^"]*#)?|<Code>)(?:RequestTimeout|PriorRequestNotComplete|TransactionInProgress|TransactionConflict|OperationAborted|ConditionalRequestConflict|IDPCommunicationError)(?:Exception)?["<]'
  then: transient
  why: AWS timed out reading the request, or is still busy with another on the same resource.
- status: 4xx
  body: '(?:"(?:__type|[Cc]ode)"\s*:\s*"(?:[^"]*#)?|<Code>)(?:UnrecognizedClient|IncompleteSignature|InvalidSignature|SignatureDoesNotMatch|MissingAuthenticationToken|InvalidAccessKeyId|InvalidClientTokenId|ExpiredToken|InvalidToken|RequestTimeTooSkewed|RequestExpired|OptInRequired)(?:Exception)?["<]'
  then: credential
  why: AWS refuses our key, token or signature.
- status: 4xx
  header:
    x-amzn-ErrorType: '(?:^|#)(?:UnrecognizedClient|IncompleteSignature|InvalidSignature|MissingAuthenticationToken|ExpiredToken)(?:Exception)?\b'
  then: credential
  why: AWS refuses our key, token or signature.
- status: 400
  body: '(?:"(?:__type|[Cc]ode)"\s*:\s*"(?:[^"]*#)?|<Code>)AccessDenied(?:Exception)?["<]'
  then: credential
  why: AWS denies our credential access.
- status: 200
  body: '^\s*(?:<\?xml[^>]*>\s*)?<Error>\s*<Code>(?:InternalError|SlowDown|ServiceUnavailable)<'
  then: transient
  acted: true
  why: S3 failed after it had begun to answer 200.
- status: 200
  body: '"UnprocessedItems"\s*:\s*\{\s*"'
  then: transient
  acted: true
  why: DynamoDB wrote only a part of the batch.
- status: 200
  body: '"Failed(?:Entry|Record|Put)Count"\s*:\s*[1-9]'
  then: permanent
  acted: true
  why: AWS took only a part of the batch. The reply lists the entries that failed.
