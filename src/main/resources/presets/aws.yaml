# Error codes from the DynamoDB Developer Guide ("Error Handling") and the retry logic of AWS's
# Python and C++ SDKs. A code comes in a JSON __type or code, an XML <Code>, or x-amzn-ErrorType.
# The failures inside a 2xx are from the outputs of the write operations in botocore's service
# models, and from its check of S3's replies.
- status: [4xx, 502, 503, 509]
  body: '(?:"(?:__type|[Cc]ode)"\s*:\s*"(?:[^"]*#)?|<Code>)(?:Throttling|(?:EC2|Request)?Throttled|TooManyRequests|ProvisionedThroughputExceeded|(?:Request|Bandwidth)LimitExceeded|LimitExceededException|SlowDown)(?:Exception)?["<]'
  then: transient
  acted: false
  why: AWS is throttling us.
- status: [4xx, 502, 503, 509]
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
- status: 2xx
  header: { X-Amz-Function-Error: . }
  then: permanent
  acted: true
  why: The Lambda function failed, perhaps after doing a part of its work.
- status: 2xx
  header: { X-Amz-Executed-Version: . }
  then: delivered
  why: The Lambda function returned. The body is its own.
- status: 2xx
  method: [GET, HEAD]
  then: delivered
  why: The body of a read is data.
- status: 2xx
  body: '^\s*(?:<\?xml[^>]*>\s*)?<(?:Describe|Get|List)\w+Response[\s>]'
  then: delivered
  why: The body of a read is data.
- status: 200
  body: '^\s*(?:<\?xml[^>]*>\s*)?<Error[\s>].*<Code>(?:InternalError|SlowDown|ServiceUnavailable|RequestTimeout)<'
  then: transient
  acted: true
  why: S3 failed after it had begun to answer 200.
- status: 200
  body: '^\s*(?:<\?xml[^>]*>\s*)?<Error[\s>]'
  then: permanent
  acted: true
  why: S3 failed after it had begun to answer 200.
- status: 200
  json: UnprocessedItems
  then: transient
  acted: true
  why: DynamoDB wrote only a part of the batch.
- status: 2xx
  json:
    - '[fF]ailed\w*Count = [1-9]\d*'
    - '[fF]ailed\w*|[fF]ailures|[eE]rrors|\w*[eE]rrorEntries|(PhoneNumber|SchemaVersion|User)Errors/*'
    - '[uU]nprocessed(?!Keys)\w+/*'
    - rejectedLogEventsInfo # CloudWatch Logs
    - Responses/\d+/Error/Code # DynamoDB's PartiQL
    - BulkEmailEntryResults/*/Status = (?!SUCCESS).+ # SES
    - Result|EndpointResult/*/DeliveryStatus = THROTTLED|\w+_FAILURE # Pinpoint
  then: permanent
  acted: true
  why: AWS took only a part of the batch. The reply lists the entries that failed.
- status: 200
  body:
    - '^\s*<.*<(?:[fF]ailed\w*|Failures|Errors|errorSet|unsuccessful\w*|Unprocessed\w+|BatchResultErrorEntry)>\s*<\w'
    - '^\s*<.*<Error>\s*<(?:Key|VersionId|Code)>' # S3's DeleteObjects
    - '^\s*(?:<\?xml[^>]*>\s*)?<SendBulkTemplatedEmailResponse.*<Status>[A-RT-Z]' # not Success
  then: permanent
  acted: true
  why: AWS took only a part of the batch. The reply lists the entries that failed.
# DescribeExecution has the same shape, but tells of redriving.
- status: 200
  json: executionArn and redriveStatus
  then: delivered
  why: The body of a read is data.
- status: 200
  json: executionArn and status = FAILED|TIMED_OUT
  then: permanent
  acted: true
  why: The Step Functions execution failed, perhaps after doing a part of its work.
