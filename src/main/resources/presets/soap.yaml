# Fault codes of SOAP 1.1 (faultcode), SOAP 1.2 (Code/Value) and WS-Security. The envelope decides
# whatever the status: 1.1 sends every fault as 500, and some servers send them as 200.
# The first two rules keep a fault inside a result, or inside another fault, from reading as a refusal.
- status: 2xx
  body: '<(?:[\w.-]+:)?Body(?:\s[^>]*)?>\s*<[\w.:-]+(?:Response|Result)[\s>].*<(?:[\w.-]+:)?Fault[\s>].*<(?:[\w.-]+:)?(?:faultcode|Value)(?:\s[^>]*)?>\s*(?:[\w.-]+:)?(?:Client|Sender|Server|Receiver)[\s.<]'
  then: permanent
  acted: true
  why: A SOAP result holds a fault for a part of the call.
- status: [2xx, 500]
  body: '<(?:[\w.-]+:)?Fault[\s>].*<(?:[\w.-]+:)?(?:faultcode|Value)(?:\s[^>]*)?>\s*(?:[\w.-]+:)?(?:Server|Receiver)[\s.<].*<(?:[\w.-]+:)?[dD]etail[\s>].*<(?:[\w.-]+:)?(?:faultcode|Value)[\s>]'
  then: transient
  acted: true
  why: A SOAP fault blames the server.
- status: [2xx, 400, 403, 500]
  body: '<(?:[\w.-]+:)?Fault[\s>].*<(?:[\w.-]+:)?(?:faultcode|Value)(?:\s[^>]*)?>\s*(?:[\w.-]+:)?(?:Client\.)?(?:FailedAuthentication|InvalidSecurity|InvalidSecurityToken|UnsupportedSecurityToken|SecurityTokenUnavailable|FailedCheck|Authentication)\s*<'
  then: credential
  acted: false
  why: A SOAP fault says that our credential is refused.
- status: [2xx, 400, 500]
  body: '<(?:[\w.-]+:)?Fault[\s>].*<(?:[\w.-]+:)?(?:faultcode|Value)(?:\s[^>]*)?>\s*(?:[\w.-]+:)?(?:Client|Sender|VersionMismatch|MustUnderstand|DataEncodingUnknown)[\s.<]'
  then: permanent
  acted: false
  why: A SOAP fault blames the message, which must change before it is sent again.
- status: [2xx, 500]
  body: '<(?:[\w.-]+:)?Fault[\s>].*<(?:[\w.-]+:)?(?:faultcode|Value)(?:\s[^>]*)?>\s*(?:[\w.-]+:)?(?:Server|Receiver)[\s.<]'
  then: transient
  acted: true
  why: A SOAP fault blames the server.
- status: 2xx
  body: '<(?:[\w.-]+:)?Body(?:\s[^>]*)?>\s*<(?:[\w.-]+:)?Fault[\s>]'
  then: permanent
  acted: true
  why: A SOAP fault with the service's own code came inside a success.
