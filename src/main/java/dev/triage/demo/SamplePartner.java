package dev.triage.demo;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import dev.triage.demo.SampleServer.Answer;
import dev.triage.demo.SampleServer.Request;
import java.util.HashSet;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The five partners of the sample routes. They behave, unless told what to do wrong. */
final class SamplePartner {
  private static final Logger LOG = LoggerFactory.getLogger(SamplePartner.class);

  private final Set<String> shipped = new HashSet<>();
  private final Set<String> refunded = new HashSet<>();
  private String troubled = "";
  private Answer trouble = Answer.HANG_UP;
  private int times;

  /** Makes one partner give this answer to its next calls. */
  synchronized void misbehave(String partner, Answer answer, int calls) {
    troubled = partner;
    trouble = answer;
    times = calls;
  }

  synchronized void behave() {
    times = 0;
  }

  synchronized Answer answer(Request request) {
    String partner = request.path().replaceFirst("^/([^/]*).*", "$1");
    if (!partner.equals(troubled) || times == 0) {
      return serve(partner, request);
    }
    times--;
    if (trouble.equals(Answer.HANG_UP)) {
      serve(partner, request); // The hard case: it acts, and we never hear.
    }
    return trouble;
  }

  private Answer serve(String partner, Request request) {
    JsonNode body = request.body();
    return switch (partner) {
      case "warehouse" -> ship(body, request.header("Idempotency-Key"));
      case "bank" -> {
        LOG.info("   (the bank charges {} for {})", text(body, "amount"), text(body, "order"));
        yield new Answer(201, body.toString());
      }
      case "wallet" -> refund(request);
      case "mailer" -> {
        LOG.info("   (the mailer sends the receipt for {})", text(body, "order"));
        yield new Answer(202, "{}");
      }
      case "catalogue" -> {
        String sku = request.path().replaceFirst("^/catalogue/products/", "");
        var product = JsonNodeFactory.instance.objectNode().put("sku", sku).put("name", "Teapot");
        yield new Answer(200, product.toString());
      }
      default -> Answer.error(404, "the sample partner has no " + request.path());
    };
  }

  private Answer refund(Request request) {
    if (request.http().getRequestMethod().equals("GET")) {
      boolean found = refunded.contains(request.path().replaceFirst(".*/", ""));
      return new Answer(200, "{\"refunded\":" + found + "}");
    }
    JsonNode body = request.body();
    refunded.add(text(body, "order"));
    LOG.info("   (the wallet refunds {} for {})", text(body, "amount"), text(body, "order"));
    return new Answer(201, "{\"refunded\":true}");
  }

  private Answer ship(JsonNode order, String key) {
    for (JsonNode item : order.path("items")) {
      if (item.path("quantity").asInt() < 1) {
        return Answer.error(422, "quantity must be at least 1");
      }
    }
    if (shipped.add(key)) {
      LOG.info(
          "   (the warehouse ships {}, worth {})", text(order, "reference"), text(order, "total"));
    }
    return new Answer(201, "{}");
  }

  private static String text(JsonNode body, String field) {
    return body.path(field).asText("nothing");
  }
}
