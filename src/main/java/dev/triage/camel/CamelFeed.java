package dev.triage.camel;

import dev.triage.delivery.FeedPlan;
import dev.triage.partner.Partners;
import java.util.Map;
import org.apache.camel.AsyncProcessor;
import org.apache.camel.Endpoint;
import org.apache.camel.Expression;
import org.jspecify.annotations.Nullable;

/**
 * A feed's route, as one version of Camel has built it.
 *
 * @param from the route's camel-jms endpoint
 * @param fallbacks by partner name
 * @param verifiers the verify routes, by partner name
 * @param tenants the expression that gives a call its tenant, by partner name
 */
public record CamelFeed(
    FeedPlan plan,
    Endpoint from,
    AsyncProcessor route,
    @Nullable Expression key,
    @Nullable Expression version,
    Partners partners,
    Map<String, AsyncProcessor> fallbacks,
    Map<String, AsyncProcessor> verifiers,
    Map<String, Expression> tenants) {}
