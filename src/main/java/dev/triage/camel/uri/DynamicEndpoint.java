package dev.triage.camel.uri;

import dev.triage.camel.StepPath;
import dev.triage.camel.definition.Definitions;
import dev.triage.camel.definition.Schemes;
import dev.triage.camel.http.HttpTarget;
import dev.triage.camel.http.HttpUri;
import dev.triage.camel.http.UrlTemplate;
import dev.triage.camel.uri.UriText.Kind;
import dev.triage.camel.uri.UriText.Value;
import dev.triage.config.Config;
import dev.triage.model.UnprocessableMessageException;
import dev.triage.partner.PublicOnlyResolver;
import dev.triage.policy.Reason;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Matcher;
import org.apache.camel.CamelContext;
import org.apache.camel.Endpoint;
import org.apache.camel.Exchange;
import org.apache.camel.Expression;
import org.apache.camel.ResolveEndpointFailedException;
import org.apache.camel.support.EndpointHelper;
import org.apache.camel.support.ExpressionAdapter;
import org.apache.camel.support.ObjectHelper;
import org.jspecify.annotations.Nullable;

/**
 * The endpoints of a step that picks them for each message. Schemes and options come from the
 * route's author. A value fills the place that the author left for it, or is a whole HTTP URL.
 */
final class DynamicEndpoint extends ExpressionAdapter {
  enum Use {
    SEND,
    /** Camel makes the call itself, also over HTTP. */
    POLL,
    /** Each of several endpoints is a step of its own, known by its URI. */
    LIST
  }

  /**
   * What the step itself says.
   *
   * @param delimiter what parts a list; null if nothing does
   * @param allowedSchemes those that the author lets a value pick
   */
  record Options(
      Use use, @Nullable String delimiter, Set<String> allowedSchemes, boolean ignoreInvalid) {}

  private final CamelContext camel;
  private final UriTemplate template;
  private final Expression plainCamel;
  private final Options options;

  /** Parsed once, for the usual step whose own text is an HTTP URL. */
  private final @Nullable HttpUri own;

  /** {@code plainCamel} serves exchanges that are not on a feed. */
  DynamicEndpoint(
      CamelContext camel, UriTemplate template, Expression plainCamel, Options options) {
    this.camel = camel;
    this.template = template;
    this.plainCamel = plainCamel;
    this.options = options;
    boolean http = options.use() == Use.SEND && HttpTarget.isHttp(template.text());
    this.own = http ? new HttpUri(camel, template.text()) : null;
  }

  @Override
  public void init(CamelContext context) {
    super.init(context);
    plainCamel.init(context);
  }

  @Override
  public @Nullable Object evaluate(Exchange exchange) {
    WrittenUris written = StepPath.urisOf(exchange);
    if (written == null) {
      return plainCamel.evaluate(exchange, Object.class);
    }
    UriText uri = template.evaluate(exchange, written);
    if (own != null) {
      return own.shared(uri, exchange);
    }
    List<Object> endpoints = new ArrayList<>();
    addAll(uri, exchange, written, endpoints);
    if (endpoints.isEmpty()) {
      // Camel skips a step that has no endpoint, and the message would count as delivered.
      if (options.use() != Use.LIST && !options.ignoreInvalid()) {
        throw noEndpoint(uri.fill(Value::source));
      }
      return null;
    }
    return options.use() == Use.LIST ? endpoints : endpoints.get(0);
  }

  private void addAll(UriText list, Exchange exchange, WrittenUris written, List<Object> to) {
    for (Object part : partsOf(list.text())) {
      UriText uri = list.withText(part.toString().strip());
      Matcher slot = UriText.SLOT.matcher(uri.text());
      if (slot.lookingAt()) {
        UriText rest = uri.withText(uri.text().substring(slot.end()));
        addValue(uri.valueAt(slot), rest, exchange, written, to);
      } else if (!uri.text().isEmpty()) {
        unlessInvalid(() -> to.add(endpoint(uri, exchange)));
      }
    }
  }

  /**
   * A value stands where an endpoint begins. It may be a list, whose last item the rest follows.
   */
  private void addValue(
      Value value, UriText rest, Exchange exchange, WrittenUris written, List<Object> to) {
    Object content = value.content();
    if (content instanceof byte[] || content instanceof InputStream) {
      content = value.text(exchange);
    }
    boolean authors = content instanceof String text && written.authorsText(value, text) != null;
    List<?> items = content == null ? List.of() : authors ? List.of(content) : partsOf(content);
    if (items.isEmpty()) {
      addAfterEmpty(value, rest, exchange, written, to);
    }
    for (int i = 0; i < items.size(); i++) {
      UriText after = i == items.size() - 1 ? rest : UriText.written("");
      Object item = items.get(i);
      if (item instanceof Endpoint) {
        to.add(item);
        continue;
      }
      String text = new Value(value.source(), item, value.kind()).text(exchange);
      UriText known = written.authorsText(value, text);
      if (known != null) {
        addAll(known.followedBy(after), exchange, written, to);
      } else if (text.isBlank()) {
        addAfterEmpty(value, after, exchange, written, to);
      } else {
        unlessInvalid(() -> to.add(endpoint(ofData(value, text.strip(), after), exchange)));
      }
    }
  }

  /** What follows an empty value is an endpoint only if it has a beginning of its own. */
  private void addAfterEmpty(
      Value value, UriText rest, Exchange exchange, WrittenUris written, List<Object> to) {
    String text = rest.text().strip();
    if (UriText.SLOT.matcher(text).lookingAt() || UriText.SCHEME.matcher(text).lookingAt()) {
      addAll(rest, exchange, written, to);
    } else if (!text.isEmpty() && !options.ignoreInvalid()) {
      throw noEndpoint(value.source());
    }
  }

  private static UnprocessableMessageException noEndpoint(String source) {
    return UnprocessableMessageException.unreadable(
        source
            + " is missing or empty, so the step has no endpoint. If such a message needs no call,"
            + " put the step in a filter.");
  }

  private List<?> partsOf(Object list) {
    if (options.use() != Use.LIST) {
      return List.of(list);
    }
    List<Object> parts = new ArrayList<>();
    ObjectHelper.createIterator(list, options.delimiter()).forEachRemaining(parts::add);
    return parts;
  }

  private UriText ofData(Value value, String text, UriText rest) {
    if (UrlTemplate.isUrl(text)) {
      // Not sent as a parameter either: whoever wrote it may be counting on the option.
      HttpTarget given = HttpTarget.parse(text);
      if (!given.options().isEmpty()) {
        throw value.unfit(
            Definitions.withoutOptions(text),
            "has the option %s. Only the route can set an endpoint's options: write it there."
                .formatted(given.options().keySet().iterator().next()));
      } else if (given.refusal() != null) {
        throw new UnprocessableMessageException(Reason.REJECTED, given.refusal());
      }
      return UrlTemplate.startingWith(value, text, rest);
    }
    Matcher scheme = UriText.SCHEME.matcher(text);
    if (!scheme.lookingAt() || !options.allowedSchemes().contains(scheme.group(1))) {
      throw unfitAsScheme(value, text);
    }
    Value path = new Value(value.source(), text.substring(scheme.end()), Kind.DATA);
    return new UriText(scheme.group() + UriText.slot(0), List.of(path)).followedBy(rest);
  }

  private static UnprocessableMessageException unfitAsScheme(Value value, String text) {
    return value.unfit(
        text,
        "is not an HTTP URL. A value picks no other scheme: write the scheme in the route, or name"
            + " it in the step's allowedSchemes.");
  }

  private Object endpoint(UriText uri, Exchange exchange) {
    Matcher inScheme = UriText.SLOT.matcher(Schemes.schemeOf(uri.text()));
    if (inScheme.find()) {
      throw unfitAsScheme(uri.valueAt(inScheme), uri.valueAt(inScheme).text(exchange));
    } else if (!HttpTarget.isHttp(uri.text())) {
      return CamelUri.fill(uri, exchange);
    } else if (options.use() == Use.POLL) {
      return polledUrl(uri, exchange);
    }
    if (options.use() == Use.SEND) {
      return new HttpUri(camel, uri.text()).shared(uri, exchange);
    }
    // Camel resolves placeholders in a list's endpoints, where a bean may have left them.
    String text = EndpointHelper.resolveEndpointUriPropertyPlaceholders(camel, uri.text());
    return new HttpUri(camel, Objects.requireNonNull(text)).named(uri, exchange);
  }

  /** Camel makes a poll's connection itself, so the host can only be checked beforehand. */
  private static String polledUrl(UriText uri, Exchange exchange) {
    String url = CamelUri.fill(uri, exchange);
    String host = CamelUri.hostFromData(uri, exchange);
    Config config = Objects.requireNonNull(StepPath.of(exchange)).message().plan.config();
    if (host != null && !config.allowsPrivate(url)) {
      PublicOnlyResolver.SYSTEM.check(host);
    }
    return url;
  }

  private void unlessInvalid(Runnable adding) {
    try {
      adding.run();
    } catch (UnprocessableMessageException | ResolveEndpointFailedException e) {
      if (!options.ignoreInvalid()) {
        throw e;
      }
    }
  }
}
