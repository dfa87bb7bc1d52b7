package dev.triage.camel.definition;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.springframework.util.ClassUtils;
import org.w3c.dom.Element;
import org.w3c.dom.NamedNodeMap;
import org.w3c.dom.Node;

/** What earlier versions of Camel, and its other JMS components, call things. */
public final class OldSpellings {
  /** Each row is a pattern for the whole of an old name, and the name that it has now. */
  private enum Table {
    SCHEMES(
        """
        amq|sjms2?|activemq6   jms
        (https?|quartz)[24]    $1
        netty4(-http)?         netty$1
        direct-vm              direct
        vm                     seda
        """),
    JMS_OPTIONS(
        """
        consumerCount          concurrentConsumers
        messageSelector        selector
        durableSubscriptionId  durableSubscriptionName
        namedReplyTo           replyTo
        persistent             deliveryPersistent
        responseTimeOut        requestTimeout
        ttl                    timeToLive
        """),
    HTTP_OPTIONS(
        """
        httpClient.so(cket)?Timeout          httpClient.responseTimeout
        httpClient.connectionTimeout         httpClient.connectTimeout
        httpClient.connectionManagerTimeout  httpClient.connectionRequestTimeout
        httpClient.authenticationPreemptive  authenticationPreemptive
        """),
    CLASSES(
        """
        org.apache.camel.(component.http4?|http.common).(HttpOperationFailedException)  org.apache.camel.http.base.$2
        org.apache.camel.component.http4.(\\w+)                                         org.apache.camel.component.http.$1
        org.apache.camel.processor.(validation.\\w+)                                    org.apache.camel.support.processor.$1
        org.apache.camel.processor.aggregate.(AggregationStrategy)                      org.apache.camel.$1
        org.apache.camel.builder.xml.(Namespaces)                                       org.apache.camel.support.builder.$1
        org.apache.http.conn.(HttpHostConnectException|ConnectTimeoutException)         org.apache.hc.client5.http.$1
        org.apache.http.(NoHttpResponseException)                                       org.apache.hc.core5.http.$1
        javax.jms.(\\w+)                                                                jakarta.jms.$1
        """),
    ELEMENTS(
        """
        loadBalance/(roundRobin|random|sticky|topic|weighted|failover)    $1LoadBalancer
        (set\\w+|when|filter|split|transform|recipientList|\\w+Expression)/property  exchangeProperty
        \\w+/in(Only|Out)                                                 to
        \\w+/setOutHeader                                                 setHeader
        """),
    ATTRIBUTES(
        """
        (set|remove)(Header|Property)@(header|property)Name  name
        \\w+@strategyRef                                     aggregationStrategy
        \\w+@strategy(MethodName|MethodAllowNull)            aggregationStrategy$1
        (?!\\w*Handler|dead)\\w+@(executorService|onPrepare)Ref  $1
        \\w+@messageIdRepositoryRef                          idempotentRepository
        log@loggerRef                                        logger
        method@bean                                          ref
        json@unmarshalTypeName                               unmarshalType
        \\w+@redeliverDelay                                  redeliveryDelay
        """);

    @SuppressWarnings("ImmutableEnumChecker") // Only the constructor fills it.
    private final Map<Pattern, String> rows = new LinkedHashMap<>();

    Table(String text) {
      text.lines()
          .map(row -> row.split(" +", 2))
          .forEach(row -> rows.put(Pattern.compile(row[0]), row[1]));
    }

    Optional<String> find(String old) {
      for (Map.Entry<Pattern, String> row : rows.entrySet()) {
        Matcher name = row.getKey().matcher(old);
        if (name.matches()) {
          StringBuilder now = new StringBuilder();
          name.appendReplacement(now, row.getValue());
          return Optional.of(now.toString());
        }
      }
      return Optional.empty();
    }

    String now(String name) {
      return find(name).orElse(name);
    }
  }

  private static final Pattern SIMPLE_PROPERTY = Pattern.compile("\\$\\{property(?=[.\\[])");

  /** A string, which stays as it is, a class's full name, or a call of inOnly or inOut. */
  private static final Pattern IN_JAVA =
      Pattern.compile(
          "\"(?:[^\"\\\\\\n]|\\\\.)*+\"|\\b((?:org\\.apache|javax\\.jms)(?:\\.[a-z]\\w*+)*+\\.\\w++)"
              + "|\\.in(Only|Out)\\((\\))?");

  private OldSpellings() {}

  public static String scheme(String scheme) {
    return Table.SCHEMES.now(scheme);
  }

  public static String option(String scheme, String name) {
    return switch (scheme) {
      case "http", "https" -> Table.HTTP_OPTIONS.now(name);
      case "jms" -> Table.JMS_OPTIONS.now(name);
      default -> name;
    };
  }

  /** An old name is left to a jar in lib/ that has the class. */
  public static String className(String name) {
    return Table.CLASSES
        .find(name.strip())
        .filter(now -> !ClassUtils.isPresent(name, null))
        .orElse(name);
  }

  /** A Java source, with each line where it was. */
  public static String java(String source) {
    return IN_JAVA
        .matcher(source)
        .replaceAll(
            found -> {
              String now = found.group();
              if (found.group(1) != null) {
                now = className(found.group(1));
              } else if (found.group(2) != null) {
                String pattern = "org.apache.camel.ExchangePattern.In" + found.group(2);
                now =
                    found.group(3) == null
                        ? ".to(" + pattern + ", "
                        : ".setExchangePattern(" + pattern + ")";
              }
              return Matcher.quoteReplacement(now);
            });
  }

  public static String simple(String text) {
    return SIMPLE_PROPERTY.matcher(text).replaceAll("\\${exchangeProperty");
  }

  /** Rewrites an element of Camel's XML in place. */
  public static void xml(Element element) {
    String old = element.getLocalName();
    Table.ELEMENTS
        .find(element.getParentNode().getLocalName() + "/" + old)
        .ifPresent(
            now -> element.getOwnerDocument().renameNode(element, element.getNamespaceURI(), now));
    if (old.matches("in(Only|Out)")) {
      element.setAttribute("pattern", "I" + old.substring(1));
    }
    String name = element.getLocalName();
    NamedNodeMap attributes = element.getAttributes();
    IntStream.range(0, attributes.getLength())
        .mapToObj(i -> attributes.item(i).getNodeName())
        .toList()
        .forEach(
            attribute ->
                Table.ATTRIBUTES
                    .find(name + "@" + attribute)
                    .ifPresent(now -> element.setAttribute(now, take(element, attribute))));
    if (element.hasAttribute("ref") && name.matches("from|to|wireTap|enrich|pollEnrich")) {
      element.setAttribute("uri", "ref:" + take(element, "ref"));
    }
    if (element.hasAttribute("uri") && name.matches("enrich|pollEnrich")) {
      child(element, "constant").setTextContent(take(element, "uri"));
    } else if (element.hasAttribute("ref") && name.matches("marshal|unmarshal")) {
      child(element, "custom").setAttribute("ref", take(element, "ref"));
    } else if (element.hasAttribute("headerName")
        && name.matches("xpath|xquery|jsonpath|x?tokenize")) {
      element.setAttribute("source", "header:" + take(element, "headerName"));
    }
    for (Node node = element.getFirstChild(); node != null; node = node.getNextSibling()) {
      if ("description".equals(node.getLocalName())) {
        element.setAttribute("description", element.removeChild(node).getTextContent().strip());
        break;
      }
    }
  }

  private static String take(Element element, String attribute) {
    String value = element.getAttribute(attribute);
    element.removeAttribute(attribute);
    return value;
  }

  private static Element child(Element parent, String name) {
    return (Element)
        parent.appendChild(
            parent.getOwnerDocument().createElementNS(parent.getNamespaceURI(), name));
  }
}
