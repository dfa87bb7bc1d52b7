package dev.triage.sandbox;

import java.nio.file.Path;
import java.time.Instant;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import org.apache.camel.CamelContext;
import org.apache.camel.spi.BeanRepository;

/**
 * How a {@link Sandbox} runs.
 *
 * @param env what {@code {{env:NAME}}} reads
 * @param realPartners the names of those that get their calls, and whose secrets must exist
 * @param beans take the place of those of the same names in the routes folder
 * @param start where the clock starts
 * @param preview whether only the route of a message is of interest: selectors are not applied, and
 *     what a route sends to a queue reaches no feed
 * @param unscripted the script of a partner that has none of its own
 * @param beforeLoad is given Camel's context before any route or bean is loaded
 */
public record SandboxOptions(
    Path routes,
    Map<String, String> env,
    Set<String> realPartners,
    BeanRepository beans,
    Instant start,
    boolean preview,
    Function<Request, Reply> unscripted,
    Consumer<Request> onRequest,
    Consumer<CamelContext> beforeLoad) {}
