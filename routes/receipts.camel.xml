<?xml version="1.0" encoding="UTF-8"?>
<!-- Sends a receipt again when a customer asks for it. A Spring or Blueprint file loads too: see docs/languages.md. -->
<routes xmlns="http://camel.apache.org/schema/xml-io">
  <route id="receipts">
    <from uri="jms:queue:receipts"/>
    <to id="resend" uri="{{env:PARTNER_URL:http://127.0.0.1:8099}}/mailer/receipts"/>
  </route>
</routes>
