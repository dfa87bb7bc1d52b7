package dev.triage.routes;

import dev.triage.call.VerifyAnswer;
import dev.triage.camel.definition.Definitions;
import dev.triage.camel.definition.StepReader;
import dev.triage.config.PartnerConfig;
import dev.triage.config.Place;
import dev.triage.config.Spelling;
import dev.triage.model.Repeat;
import dev.triage.routes.FeedOutline.Call;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import org.apache.camel.NamedNode;
import org.apache.camel.model.ChoiceDefinition;
import org.apache.camel.model.OnExceptionDefinition;
import org.apache.camel.model.ProcessorDefinition;
import org.apache.camel.model.RouteDefinition;
import org.apache.camel.model.SetHeaderDefinition;
import org.apache.camel.model.TryDefinition;
import org.apache.camel.model.language.ConstantExpression;
import org.jspecify.annotations.Nullable;

/** Checks that a partner's verify route is there, only asks, and gives an answer. */
final class VerifyRoutes {
  private static final String CODE = "bean|process|script";
  private static final String SETS_BODY = CODE + "|setBody|transform|marshal";

  private VerifyRoutes() {}

  static void requireRoute(
      PartnerConfig partner, Map<String, RouteDefinition> subRoutes, RouteSources sources) {
    if (partner.verify() == null) {
      return;
    }
    String name = FeedPath.directName(partner.verify());
    if (!subRoutes.containsKey(name) && !sources.unread().mayHave(name)) {
      throw placeOf(partner)
          .error(
              "no route starts from "
                  + partner.verify()
                  + ". Add one, or correct the name."
                  + Spelling.didYouMean(name, subRoutes.keySet()));
    }
  }

  /**
   * Returns the warnings, and throws if the route would make a call that it is to verify.
   *
   * @param routes the verify route and those that it reaches
   * @param own their calls
   * @param ofFeed the calls of a feed that calls the partner
   */
  static List<String> check(
      PartnerConfig partner,
      Collection<RouteDefinition> routes,
      List<Call> own,
      List<Call> ofFeed) {
    List<NamedNode> steps = routes.stream().flatMap(Definitions::descendantsOf).toList();
    boolean setsBody = steps.stream().anyMatch(step -> is(step, SETS_BODY, "bean|class|jslt|xslt"));
    List<String> notes = new ArrayList<>();
    for (Call call : own) {
      boolean writes =
          call.method().isEmpty()
              ? call.repeat() != Repeat.ALWAYS
              : Set.of("POST", "PATCH").contains(call.method());
      if (writes && ofFeed.stream().anyMatch(other -> repeats(call, other, partner, setsBody))) {
        throw call.place()
            .error(
                "the verify route of %s would make the very call that it is to verify. It may only ask.%s"
                    .formatted(
                        partner.name(),
                        call.method().isEmpty() ? "" : " For a GET, add `httpMethod=GET`."));
      } else if (writes) {
        notes.add(
            "%s: the verify route of %s makes this call each time that it runs, so the call must change nothing.%s"
                .formatted(
                    call.place(),
                    partner.name(),
                    call.method().isEmpty() ? "" : " For a GET, add `httpMethod=GET`."));
      }
    }
    if (steps.stream().noneMatch(VerifyRoutes::mayAnswer)) {
      notes.add(
          "%s: no step of %s sets the header %s, so an unknown outcome at %s is still dead-lettered."
              .formatted(placeOf(partner), partner.verify(), VerifyAnswer.HEADER, partner.name()));
    }
    return notes;
  }

  /** As {@link RouteValidator#costOf}, but a handled failure here does not end the message. */
  static Optional<String> costOf(ProcessorDefinition<?> step) {
    String answer = constantAnswerOf(step);
    if (answer != null && !answer.matches("(?i)true|false")) {
      return Optional.of(
          "%s is `%s`, which answers nothing. Write true or false."
              .formatted(VerifyAnswer.HEADER, answer));
    } else if (step instanceof ChoiceDefinition choice
        && choice.getOtherwise() != null
        && choice.getOtherwise().getOutputs().stream()
            .anyMatch(it -> "false".equalsIgnoreCase(constantAnswerOf(it)))) {
      return Optional.of(
          "this `otherwise` takes every unexpected answer for \"did not act\", and the call is then made twice. Set %s to false only in a `when` that proves it."
              .formatted(VerifyAnswer.HEADER));
    } else if (step instanceof TryDefinition) {
      return Optional.of(
          "a step in doTry is not retried, so one failed question leaves the outcome unknown. To read a 404, use `throwExceptionOnFailure=false` or an onException.");
    }
    return step instanceof OnExceptionDefinition ? Optional.empty() : RouteValidator.costOf(step);
  }

  private static @Nullable String constantAnswerOf(ProcessorDefinition<?> step) {
    return step instanceof SetHeaderDefinition set
            && VerifyAnswer.HEADER.equalsIgnoreCase(set.getName())
            && set.getExpression() instanceof ConstantExpression constant
            && constant.getExpression() != null
            && !constant.getExpression().contains("{{")
        ? constant.getExpression().strip()
        : null;
  }

  /** SOAP and GraphQL ask at the URL at which they act, but with another body. */
  private static boolean repeats(Call call, Call other, PartnerConfig partner, boolean setsBody) {
    return other.partner().config().name().equals(partner.name())
        && other.method().equals(call.method())
        && Definitions.withoutOptions(other.uri()).equals(Definitions.withoutOptions(call.uri()))
        && (!setsBody || other.place().equals(call.place()));
  }

  private static boolean mayAnswer(NamedNode step) {

    String uri = step instanceof ProcessorDefinition<?> it ? Definitions.uriOf(it) : null;
    return is(step, CODE + "|enrich|recipientList|routingSlip|dynamicRouter", "bean|class")
        || (uri != null && uri.contains(VerifyAnswer.HEADER))
        || (step instanceof ProcessorDefinition<?> it
            && StepReader.headersSetBy(it).stream()
                .anyMatch(
                    name -> name.equalsIgnoreCase(VerifyAnswer.HEADER) || name.contains("{")));
  }

  private static boolean is(NamedNode step, String kinds, String schemes) {
    String uri = step instanceof ProcessorDefinition<?> it ? Definitions.uriOf(it) : null;
    return step.getShortName().matches(kinds)
        || (uri != null && uri.matches("(?s)(" + schemes + "):.*"));
  }

  private static Place placeOf(PartnerConfig partner) {
    return Objects.requireNonNull(partner.placeOf("verify"));
  }
}
