package dev.triage.routes.adoption;

import static dev.triage.routes.language.Folder.javaRoute;
import static dev.triage.routes.language.Folder.spring;
import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.config.AfterDeadLetter;
import dev.triage.config.Auth;
import dev.triage.config.Config;
import dev.triage.config.FeedConfig;
import dev.triage.config.Order;
import dev.triage.config.PartnerConfig;
import dev.triage.config.Secrets;
import dev.triage.policy.Retry;
import dev.triage.routes.FeedOutline;
import dev.triage.routes.Routes;
import dev.triage.routes.language.Folder;
import dev.triage.testing.Rig;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.camel.component.mock.MockEndpoint;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AdoptionTest {
  private static final String CALL = "- to: http://shop.example/orders\n";

  @TempDir Path path;
  private final Secrets secrets = new Secrets();

  private Folder folder() {
    return new Folder(path, secrets);
  }

  private static String handled(String queue, String handler) {
    return "- route:\n    errorHandler: { %s }\n    from: { uri: 'jms:%s', steps: [ { to: 'http://shop.example/orders' } ] }\n"
        .formatted(handler, queue);
  }

  private static String channel(String queue, String policy) {
    return handled(
        queue,
        "deadLetterChannel: { deadLetterUri: 'amq:failed', redeliveryPolicy: { " + policy + " } }");
  }

  private static Retry retryOf(Routes routes, String feed) {
    FeedOutline outline = routes.feed(feed);
    return outline.plan().retry(outline.calls().get(0).partner().config());
  }

  private static List<Long> waits(Retry retry) {
    return IntStream.range(1, Math.min(retry.attempts(), 6))
        .mapToObj(attempt -> retry.waitAfter(attempt, 0).toMillis())
        .toList();
  }

  private Folder withComponents(String jmsFactory) {
    return folder()
        .write(
            "A.java",
            "import org.apache.activemq.camel.component.ActiveMQComponent;"
                + javaRoute(
                    "A",
                    """
                    var component = ActiveMQComponent.activeMQComponent("tcp://one.example:61616");
                    component.setConcurrentConsumers(3);
                    getContext().addComponent("activemq", component);
                    getContext().getComponent("jms", org.apache.camel.component.jms.JmsComponent.class)
                        .setConnectionFactory(new org.springframework.jms.connection.CachingConnectionFactory(new %s));
                    from("activemq:in").to("jms:out").to("http://shop.example/");
                    """
                        .formatted(jmsFactory)));
  }

  @Test
  void theComponentsThatABuilderAddsAreAdoptedIfTheyShareABroker() {
    String classic = "org.apache.activemq.ActiveMQConnectionFactory(\"tcp://one.example:61616\")";
    try (Routes loaded = withComponents(classic).load()) {
      assertThat(String.join("\n", loaded.feed("in").adopted()))
          .contains(
              "activemq (one.example:61616) gives way",
              "jms (one.example:61616) gives way",
              "with 3 consumers");
    }
    withComponents(
            classic.replace("one.", "two.").replace("activemq.", "activemq.artemis.jms.client."))
        .isRefused("jms (two.example:61616) is not on the broker of activemq (one.example:61616)");
  }

  @Test
  void aLoginInAListOfEndpointsIsAdoptedOrElseNamed() {
    String route =
        """
        from("jms:in")
            .recipientList(constant("log:a, http://shop.example/a?authUsername=ann&authPassword=first-secret"))
            .end()
            .routingSlip(simple("http://bob:second-secret@other.example/${header.id}"));
        """;
    try (Routes loaded = folder().write("A.java", javaRoute("A", route)).load()) {
      assertThat(loaded.config().partnerFor("http://shop.example/a").auth())
          .isInstanceOfSatisfying(Auth.Basic.class, it -> assertThat(it.user()).isEqualTo("ann"));
      assertThat(loaded.feed("in").adopted())
          .anyMatch(it -> it.contains("a login in this routingSlip is not adopted"));
      assertThat(secrets.mask("first-secret second-secret")).doesNotContain("secret");
    }
  }

  @Test
  void aChannelsPolicyGivesTheWaitsThatCamelWouldHave() {
    String routes =
        channel("fixed", "maximumRedeliveries: 2, backOffMultiplier: 3")
            + channel(
                "growing",
                "maximumRedeliveries: 4, redeliveryDelay: 20s, useExponentialBackOff: true")
            + channel(
                "capped",
                "maximumRedeliveries: 3, redeliveryDelay: 100, useExponentialBackOff: true, backOffMultiplier: 5, maximumRedeliveryDelay: 900")
            + channel("slow", "maximumRedeliveries: 2, redeliveryDelay: 24h")
            + channel("endless", "maximumRedeliveries: -1, redeliveryDelay: 0")
            + channel("pattern", "maximumRedeliveries: 5, delayPattern: '1:100;3:900'")
            + channel("never", "disableRedelivery: true")
            + channel("silent", "logStackTrace: false")
            + handled("bare", "deadLetterChannel: { deadLetterUri: 'jms:queue:failed' }")
            + handled(
                "default", "defaultErrorHandler: { redeliveryPolicy: { maximumRedeliveries: 1 } }")
            + handled(
                "rolled?transacted=true",
                "defaultErrorHandler: { redeliveryPolicy: { maximumRedeliveries: 1 } }")
            + handled("failed", "deadLetterChannel: { deadLetterUri: 'jms:queue:failed' }");
    try (Routes loaded = folder().write("a.yaml", routes).load()) {
      assertThat(waits(retryOf(loaded, "fixed"))).containsExactly(1000L, 1000L);
      assertThat(waits(retryOf(loaded, "growing")))
          .containsExactly(20_000L, 40_000L, 60_000L, 60_000L);
      assertThat(waits(retryOf(loaded, "capped"))).containsExactly(100L, 500L, 900L);
      assertThat(waits(retryOf(loaded, "slow"))).containsExactly(86_400_000L, 86_400_000L);
      assertThat(retryOf(loaded, "slow").giveUpAfter()).isGreaterThan(Duration.ofDays(2));
      assertThat(retryOf(loaded, "endless").attempts()).isEqualTo(1_000_000);
      assertThat(retryOf(loaded, "endless").giveUpAfter()).hasDays(366);
      assertThat(waits(retryOf(loaded, "pattern"))).containsExactly(100L, 300L, 900L, 900L, 900L);
      assertThat(retryOf(loaded, "never").attempts()).isOne();
      assertThat(retryOf(loaded, "default").attempts()).isEqualTo(2);
      for (String feed : List.of("silent", "bare", "rolled")) {
        assertThat(retryOf(loaded, feed)).as(feed).isEqualTo(Retry.DEFAULT);
      }

      assertThat(loaded.feed("bare").plan().deadLetterQueue()).isEqualTo("failed");
      assertThat(loaded.feed("default").plan().deadLetterQueue()).isEqualTo("DLQ.default");
      assertThat(loaded.feed("failed").plan().deadLetterQueue()).isEqualTo("DLQ.failed");
      assertThat(loaded.notes()).anyMatch(it -> it.contains("takes the dead letters of bare"));
      assertThat(String.join("\n", loaded.feed("growing").adopted()))
          .contains("a.yaml:5: the dead letter channel is read as `dead-letter-queue: failed`")
          .contains("attempts: 5, first-wait: 20s, multiplier: 2, max-wait: 1m, jitter: none");
    }
  }

  @Test
  void theSettingsWinKeyByKey() {
    folder()
        .write(
            "a.yaml",
            handled(
                    "a?concurrentConsumers=4",
                    "deadLetterChannel: { deadLetterUri: 'log:x', redeliveryPolicy: { maximumRedeliveries: 2, redeliveryDelay: 70, maximumRedeliveryDelay: 900 } }")
                .replace("/orders", "/orders?responseTimeout=900&authUsername=a&authPassword=b"))
        .write(
            "triage.yaml",
            """
            partners:
              shop: { url: "http://shop.example", timeout: 7s, auth: { bearer: t0ken }, retry: { max-wait: 5s } }
            feeds:
              a: { dead-letter-queue: mine, order: none, retry: { attempts: 9 } }
            """);
    try (Routes routes = folder().load()) {
      PartnerConfig shop = routes.feed("a").calls().get(0).partner().config();
      assertThat(routes.feed("a").plan().deadLetterQueue()).isEqualTo("mine");
      assertThat(routes.feed("a").plan().settings().order()).isEqualTo(Order.NONE);
      assertThat(retryOf(routes, "a"))
          .extracting(Retry::attempts, Retry::firstWait, Retry::maxWait)
          .containsExactly(9, Duration.ofMillis(70), Duration.ofSeconds(5));
      assertThat(shop.timeout()).hasSeconds(7);
      assertThat(shop.concurrency()).isEqualTo(4);
      assertThat(shop.auth()).isInstanceOf(Auth.Bearer.class);
    }
  }

  @Test
  void noCallGetsLessTimeOrFewerConnectionsOrAnothersLogin() {
    String routes =
        Rig.route(
                "jms:a?concurrentConsumers=3",
                "- to: http://one.example/a?connectTimeout=1000&responseTimeout=2000")
            + Rig.route(
                "jms:b?maxConcurrentConsumers=5",
                "- to: http4://one.example/b?httpClient.soTimeout=9000")
            + Rig.route(
                "jms:c?concurrentConsumers=2", "- to: http://two.example/c?responseTimeout=50")
            + Rig.route(
                "jms:d",
                """
                - to: http://two.example/d
                - to: http://three.example/orders?authUsername=erp&authPassword=RAW(s3cret+&x)
                - toD: http://crm:{{env:NONE:p@ssw0rd}}@three.example/people/${header.id}
                - to: http://three.example/orders/public
                - to: http://four.example/v1?oauth2ClientId=me&oauth2ClientSecret=hush-hush&oauth2TokenEndpoint=http://login.example/t
                """);
    try (Routes loaded = folder().write("a.yaml", routes).load()) {
      Config config = loaded.config();
      assertThat(config.partnerFor("http://one.example/z"))
          .extracting(PartnerConfig::name, PartnerConfig::timeout, PartnerConfig::concurrency)
          .containsExactly("one.example", Duration.ofSeconds(9), 8);
      assertThat(config.partnerFor("http://two.example/d"))
          .extracting(PartnerConfig::timeout, PartnerConfig::concurrency)
          .containsExactly(Duration.ofSeconds(30), 18);
      assertThat(loginAt(config, "http://three.example/orders")).isEqualTo("erp:s3cret+&x");
      assertThat(loginAt(config, "http://three.example/people/7")).isEqualTo("crm:p@ssw0rd");
      assertThat(config.partnerFor("http://four.example/v1").auth())
          .isInstanceOf(Auth.OAuth2.class);
      for (String other :
          List.of("three.example/orders/public", "three.example/x", "four.example/v2")) {
        assertThat(config.partnerFor("http://" + other).auth()).as(other).isNull();
      }
      assertThat(config.allowsPrivate("http://one.example/")).isFalse();
      assertThat(secrets.mask("s3cret+&x p@ssw0rd hush-hush")).isEqualTo("*** *** ***");
      assertThat(loaded.feed("d").plan().steps().values().toString()).doesNotContain("ssw0rd");
    }
  }

  private static String loginAt(Config config, String url) {
    Auth.Basic basic = (Auth.Basic) config.partnerFor(url).auth();
    return basic.user() + ":" + basic.secret().read();
  }

  @Test
  void springsJmsBeansGiveWayAndTheirOptionsAreKept() {
    folder()
        .write(
            "context.xml",
            spring(
                """
                <bean id="raw" class="org.apache.activemq.spring.ActiveMQConnectionFactory">
                  <constructor-arg value="erp"/><constructor-arg value="br0ker-pass"/>
                  <constructor-arg value="failover:(tcp://mq1:61616,tcp://mq2:61616)"/>
                </bean>
                <bean id="pool" class="org.apache.activemq.pool.PooledConnectionFactory" p:connectionFactory-ref="raw"/>
                <bean id="tx" class="org.springframework.jms.connection.JmsTransactionManager" p:connectionFactory-ref="pool"/>
                <bean id="required" class="org.apache.camel.spring.spi.SpringTransactionPolicy" p:transactionManager-ref="tx"/>
                <bean id="busy" class="org.apache.activemq.camel.component.ActiveMQComponent">
                  <property name="configuration">
                    <bean class="org.apache.camel.component.jms.JmsConfiguration" p:connectionFactory-ref="pool"
                      p:transacted="true" p:concurrentConsumers="6" p:timeToLive="5000"/>
                  </property>
                </bean>
                <camelContext>
                  <route><from uri="busy:queue:many"/><transacted/><to uri="busy:out?transactionManager=#tx"/></route>
                  <route><from uri="jms:one?connectionFactory=#raw&amp;cacheLevelName=CACHE_CONSUMER"/>
                    <policy ref="required"><to uri="http://shop.example/a"/></policy></route>
                  <route><from uri="jms:keyed?disableReplyTo=true"/><to uri="http://shop.example/a"/></route>
                  <route><from uri="timer:plain"/><transacted/><to uri="busy:many"/></route>
                </camelContext>
                """))
        .write("triage.yaml", "feeds: { keyed: { key: '${header.id}' } }");
    try (Routes routes = folder().load()) {
      FeedOutline many = routes.feed("many");
      assertThat(many.plan().settings().order()).isEqualTo(Order.KEY);
      assertThat(many.calls().get(0).uri()).isEqualTo("jms:out?timeToLive=5000");
      assertThat(many.calls().get(0).partner().config().concurrency()).isEqualTo(6);
      assertThat(String.join("\n", many.adopted()))
          .contains("context.xml:8: busy (mq1:61616, mq2:61616) gives way", "no longer atomic");
      assertThat(routes.feed("one").plan().settings())
          .extracting(FeedConfig::order, FeedConfig::afterDeadLetter, FeedConfig::reply)
          .containsExactly(Order.STRICT, AfterDeadLetter.CONTINUE, true);
      assertThat(String.join("\n", routes.feed("one").adopted()))
          .contains("To go faster", "cacheLevelName");
      assertThat(routes.feed("keyed").plan().settings())
          .extracting(FeedConfig::order, FeedConfig::reply)
          .containsExactly(Order.KEY, false);
      assertThat(secrets.mask("br0ker-pass")).isEqualTo("***");
    }
  }

  @Test
  void propertiesMaySetUpAJmsComponentOrBeTheAuthorsOwn() {
    folder()
        .write("a.yaml", Rig.route("'jms:{{camel.jms.queue}}'", CALL))
        .write(
            "application.properties",
            """
            camel.jms.queue=in
            camel.beans.pool=#class:org.example.pooled.jms.PoolConnectionFactory
            camel.beans.pool.connectionFactory=#bean:raw
            camel.beans.raw=#class:org.apache.activemq.ActiveMQConnectionFactory
            camel.beans.raw.brokerURL=tcp://mq:61616
            camel.component.jms.connection-factory=#bean:pool
            camel.component.jms.concurrent-consumers=7
            """);
    try (Routes routes = folder().load()) {
      assertThat(routes.feed("in").calls().get(0).partner().config().concurrency()).isEqualTo(7);
      assertThat(routes.feed("in").adopted())
          .anyMatch(it -> it.contains("jms (mq:61616) gives way"));
    }
  }

  @Test
  void aYamlRouteThatNeedsNoAdoptionIsLeftAsItIs() {
    String sends =
        """
        - to: far:queue:out
        - to: jms:queue:out?connectionFactory=#remote
        - to: activemq:queue:out?transacted=true&testConnectionOnStartup=false
        """;
    folder()
        .write(
            "a.yaml",
            """
            - beans:
                - { name: remote, type: org.apache.activemq.ActiveMQConnectionFactory, properties: { brokerURL: "tcp://far.invalid:1" } }
                - { name: far, type: org.apache.camel.component.jms.JmsComponent, properties: { connectionFactory: "#remote" } }
            - onException:
                exception: [java.lang.Exception]
                redeliveryPolicy: { maximumRedeliveries: 0 }
                steps: [ { log: x } ]
            """
                + Rig.route("jms:in", sends));
    try (Routes routes = folder().load()) {
      assertThat(routes.feed("in").calls())
          .extracting(call -> "- to: " + call.uri())
          .containsExactlyElementsOf(sends.lines().toList());
      assertThat(routes.feed("in").plan().settings().adopted())
          .isEqualTo(FeedConfig.Adopted.NOTHING);
    }
  }

  @Test
  void oldSpellingsGiveTheStepsThatTodaysGive() {
    folder()
        .write(
            "old.xml",
            spring(
                """
                <camelContext><endpoint id="audit" uri="activemq6:audit"/>
                  <route id="xml"><description>Orders</description><from uri="sjms:queue:xml?consumerCount=2"/>
                    <onException><exception>org.apache.camel.component.http4.HttpOperationFailedException</exception><to uri="amq:bad"/></onException>
                    <transacted/>
                    <setProperty propertyName="p"><xpath headerName="doc" resultType="java.lang.String">/a</xpath></setProperty>
                    <setHeader headerName="h"><property>p</property></setHeader>
                    <removeHeader headerName="doc"/>
                    <enrich uri="https4://shop.example/price"/>
                    <toD uri="http4://shop.example/${property.p}"/>
                    <loadBalance><roundRobin/><inOnly ref="audit"/><to uri="direct-vm:sub"/></loadBalance>
                  </route>
                </camelContext>
                """))
        .write(
            "Old.java",
            "import org.apache.camel.component.http4.HttpMethods;"
                + javaRoute(
                    "Old",
                    """
                    onException(org.apache.camel.http.common.HttpOperationFailedException.class).to("amq:bad");
                    from("amq:java").transacted().setProperty("p", constant(HttpMethods.PUT))
                        .setHeader("h", simple("${property.p}")).removeHeader("doc")
                        .enrich("https4://shop.example/price").toD("http4://shop.example/${property.p}")
                        .loadBalance().roundRobin().inOnly("activemq6:audit").to("direct-vm:sub");
                    """))
        .write(
            "new.yaml",
            "- onException: { exception: [java.lang.Exception], steps: [ { to: 'jms:bad' } ] }\n"
                + Rig.route("direct:sub", "- log: x")
                + Rig.route(
                    "jms:yaml",
                    """
                    - setProperty: { name: p, constant: a }
                    - setHeader: { name: h, exchangeProperty: p }
                    - removeHeader: doc
                    - enrich: { constant: "https://shop.example/price" }
                    - toD: http://shop.example/${exchangeProperty.p}
                    - loadBalance: { roundRobinLoadBalancer: {}, steps: [ { to: "jms:audit" }, { to: "direct:sub" } ] }
                    """));
    try (Routes routes = folder().load()) {
      for (String feed : List.of("xml", "java")) {
        assertThat(stepsOf(routes, feed)).as(feed).isEqualTo(stepsOf(routes, "yaml"));
      }
    }
  }

  private static Set<String> stepsOf(Routes routes, String feed) {
    return routes.feed(feed).plan().steps().values().stream()
        .map(step -> step.ledgerId() + step.signature() + " in " + step.within() + step.label())
        .collect(Collectors.toSet());
  }

  @Test
  void whatCannotBeMadeSafeIsRefusedWithItsFix() {
    folder()
        .write(
            "a.xml",
            spring(
                """
                <bean id="east" class="org.apache.activemq.camel.component.ActiveMQComponent" p:brokerURL="tcp://east:61616"/>
                <bean id="west" class="org.apache.activemq.camel.component.ActiveMQComponent" p:brokerURL="tcp://west:61616"/>
                <camelContext><errorHandler id="toLog" type="DeadLetterChannel" deadLetterUri="log:dead"/>
                <route><from uri="east:a"/><to uri="west:b"/></route>
                <route><from uri="jms:c"/><transacted/><to uri="sql:insert into a values (1)"/><to uri="direct:more"/></route>
                <route><from uri="direct:more"/><to uri="sql:update b set c = 1"/></route>
                <route errorHandlerRef="toLog"><from uri="jms:d"/><to uri="log:x"/></route>
                <route><from uri="jms:e"/><to uri="http://a.example/x?authUsername=a&amp;authPassword=b"/><to uri="http://a.example/x"/></route>
                <route><from uri="jms:f"/><toD uri="http://${header.host}/x?authUsername=a&amp;authPassword=b"/></route>
                <route><from uri="jms:g?replyTo=answers"/><to uri="log:x"/></route>
                <route><from uri="jms:h"/><to uri="otherJms:x"/></route>
                </camelContext>
                """))
        .isRefused(
            "a.xml:4: west (west:61616) is not on the broker of east",
            "a.xml:5: `transacted` stands around several database writes",
            "a.xml:7: the dead letter channel goes to `log:dead`",
            "a.xml:8: the call at",
            "a.xml:9: this login could go to a host",
            "a.xml:10: a feed cannot honour the option replyTo",
            "a.xml:11: no file declares the component otherJms");
  }

  @Test
  void aConnectionThatMayLeadElsewhereIsNotRedirected() {
    folder()
        .write(
            "a.yaml",
            """
            - beans:
                - { name: far, type: org.apache.camel.component.jms.JmsComponent }
                - { name: wmq, type: com.ibm.mq.jms.MQQueueConnectionFactory }
            - from: { uri: "far:topic:news", steps: [ { log: x } ] }
            - from: { uri: "jms:a", steps: [ { to: "amq:a" } ] }
            - from: { uri: "jms:b", steps: [ { to: "jms:out?connectionFactory=#wmq" } ] }
            """)
        .isRefused(
            "a.yaml:4: this topic is read through far",
            "a.yaml:5: amq is not on the broker of jms",
            "a.yaml:6: wmq (com.ibm.mq.jms) is not on the broker of jms");
  }

  @Test
  void templatesAndRouteConfigurationsAreAdoptedToo() {
    folder()
        .write(
            "a.yaml",
            """
            - routeConfiguration:
                id: patient
                errorHandler: { deadLetterChannel: { deadLetterUri: "jms:shared", redeliveryPolicy: { maximumRedeliveries: 30 } } }
            - routeTemplate:
                id: forward
                parameters: [ { name: queue } ]
                route:
                  errorHandler: { deadLetterChannel: { deadLetterUri: "amq:{{queue}}.failed" } }
                  from: { uri: "amq:{{queue}}?transacted=true", steps: [ { transacted: {} }, { to: "http4://shop.example/{{queue}}" } ] }
            - templatedRoute: { routeTemplateRef: forward, parameters: [ { name: queue, value: a } ] }
            - templatedRoute: { routeTemplateRef: forward, parameters: [ { name: queue, value: b } ] }
            - route:
                routeConfigurationId: patient
                from: { uri: "jms:c", steps: [ { to: "http://shop.example/c" } ] }
            """);
    try (Routes routes = folder().load()) {
      assertThat(routes.feeds())
          .extracting(feed -> feed.plan().deadLetterQueue() + " " + feed.calls().get(0).uri())
          .containsExactlyInAnyOrder(
              "a.failed http://shop.example/a",
              "b.failed http://shop.example/b",
              "shared http://shop.example/c");
      assertThat(retryOf(routes, "c").attempts()).isEqualTo(31);
    }
  }

  @Test
  void aSubRouteKeepsItsOwnHandlerForAPlainRoutesMessages() {
    folder()
        .write(
            "a.yaml",
            """
            - from: { uri: "jms:in", steps: [ { to: "direct:shared" } ] }
            - from: { uri: "timer:plain", steps: [ { to: "direct:shared" } ] }
            - route:
                errorHandler: { defaultErrorHandler: { redeliveryPolicy: { maximumRedeliveries: 2, redeliveryDelay: 0 } } }
                from:
                  uri: direct:shared
                  steps:
                    - onException:
                        exception: [java.lang.Exception]
                        redeliveryPolicy: { maximumRedeliveries: 3 }
                        handled: { constant: true }
                        steps: [ { setBody: { constant: handled } } ]
                    - to: mock:broken
            """);
    try (Routes routes = folder().load()) {
      MockEndpoint broken = routes.camel().getEndpoint("mock:broken", MockEndpoint.class);
      broken.whenAnyExchangeReceived(exchange -> exchange.setException(new IOException()));

      assertThat(Folder.ask(routes, "direct:shared", "")).isEqualTo("handled");
      assertThat(broken.getReceivedCounter()).isEqualTo(4);
    }
  }

  @Test
  void aTransactionMayHoldQueriesAndOneWriteInEachBranch() {
    folder()
        .write(
            "a.yaml",
            """
            - beans:
                - { name: db, type: org.sqlite.SQLiteDataSource, properties: { url: "jdbc:sqlite::memory:" } }
            """
                + Rig.route(
                    "jms:in",
                    """
                    - transacted: {}
                    - to: sql:select a from b?dataSourceRef=db
                    - choice:
                        when: [ { simple: "${body}", steps: [ { to: "sql:insert into b values (1)" } ] } ]
                        otherwise: { steps: [ { to: "sql:update b set a = 2" } ] }
                    """));
    try (Routes routes = folder().load()) {
      assertThat(routes.feed("in").calls()).hasSize(3);
    }
  }
}
