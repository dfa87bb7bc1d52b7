import org.apache.camel.builder.RouteBuilder;

/** Charges for a subscription, unless it is a trial. Triage compiles this file when it loads it. */
public class Renewals extends RouteBuilder {
  @Override
  public void configure() {
    from("jms:queue:renewals")
        .routeId("renewals")
        .filter(header("plan").isNotEqualTo("trial"))
        .to("{{env:PARTNER_URL:http://127.0.0.1:8099}}/bank/charges")
        .id("renew");
  }
}
