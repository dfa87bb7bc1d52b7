package dev.triage.routes.language;

import static dev.triage.routes.language.Folder.ask;
import static dev.triage.routes.language.Folder.feedsOf;
import static dev.triage.routes.language.Folder.spring;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatNoException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.triage.config.Secrets;
import dev.triage.routes.RouteFolder;
import dev.triage.routes.Routes;
import dev.triage.testing.Rig;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.apache.camel.component.mock.MockEndpoint;
import org.apache.camel.model.ModelCamelContext;
import org.apache.camel.model.OnExceptionDefinition;
import org.apache.camel.model.RouteDefinition;
import org.apache.camel.model.errorhandler.DeadLetterChannelDefinition;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class XmlRoutesTest {
  private static final String ROUTE = "<route><from uri='jms:%s'/><log message='a'/></route>";

  private Folder folder;

  @BeforeEach
  void open(@TempDir Path path) {
    folder = new Folder(path);
  }

  private static RouteDefinition route(Routes routes, String id) {
    return ((ModelCamelContext) routes.camel()).getRouteDefinition(id);
  }

  @Test
  void routesAreFoundInEachKindOfFileAndEncoding() {
    String accent =
        "<route><from uri='direct:%s'/><setBody><constant>é</constant></setBody></route>";
    folder
        .write("a.xml", "\n\n<?xml version='1.0'?><routes>" + ROUTE.formatted("a") + "</routes>")
        .write("b.XML", "\uFEFF<!-- <data> -->" + ROUTE.formatted("b"))
        .write(
            "c.xml",
            "<camel xmlns='http://camel.apache.org/schema/xml-io'>"
                + ROUTE.formatted("c")
                + "</camel>")
        .write(
            "d.xml",
            "<!DOCTYPE beans SYSTEM 'gone.dtd' [<!ENTITY q 'd'>]><beans>"
                + ROUTE.formatted("&q;")
                + "</beans>")
        .write(
            "deep/activemq.xml",
            """
            <beans xmlns="http://www.springframework.org/schema/beans" xmlns:c="http://activemq.apache.org/camel/schema/spring">
              <broker xmlns="http://activemq.apache.org/schema/core" dataDirectory="${activemq.data}"><plugins/></broker>
              <import resource="jetty.xml"/>
              <c:camelContext id="camel" trace="false">
                <c:jmxAgent id="agent" disabled="true"/>
                <c:route><c:from uri="activemq:e"/><c:log message="a"/></c:route>
              </c:camelContext>
              <beans profile="test"><c:camelContext><c:route><c:from uri="jms:test"/></c:route></c:camelContext></beans>
            </beans>
            """)
        .write(
            "latin.xml",
            ("<?xml version='1.0' encoding='ISO-8859-1'?>" + accent.formatted("latin"))
                .getBytes(StandardCharsets.ISO_8859_1))
        .write("wide.xml", accent.formatted("wide").getBytes(StandardCharsets.UTF_16));

    try (Routes routes = folder.load()) {
      assertThat(feedsOf(routes)).containsExactly("a", "b", "c", "d", "e");
      assertThat(ask(routes, "direct:latin", "") + ask(routes, "direct:wide", "")).isEqualTo("éé");
    }
  }

  @Test
  void dataStylesheetsAndSchemasAreNotRoutes() {
    folder
        .write("a.camel.yaml", Rig.route("direct:a", "- to: xslt:style.xml"))
        .write(
            "style.xml",
            "<xsl:stylesheet version='1.0' xmlns:xsl='http://www.w3.org/1999/XSL/Transform'/>")
        .write("buses.xml", "<routes><route><from>Leeds</from><to uri='x'/></route></routes>")
        .write("coffee.xml", "<beans><bean type='arabica'/></beans>")
        .write("broken.xml", new byte[] {'<', -1, 0})
        .write("large.xml", "<routes>" + "<stop/>".repeat(200_000) + "</routes>");

    try (Routes routes = folder.load()) {
      assertThat(routes.files.routes()).hasSize(1);
      assertThat(routes.notes()).hasSize(4).allMatch(note -> note.contains("not loaded"));
    }
  }

  @Test
  void aSpringFileHasItsBeansPropertiesEndpointsAndHandlers() {
    folder
        .write("application.properties", "greeting=own")
        .write("shop.properties", "greeting=file\nqueue=${stage:live}.orders\nshop.token=t0ps3cret")
        .write(
            "context.xml",
            spring(
                """
                <context:property-placeholder location="classpath:config/shop.properties,file:${karaf.home}/gone.cfg"/>
                <bean id="unused" class="com.acme.Gone"><property name="url" value="${not.set}"/></bean>
                <bean id="words" class="java.util.ArrayList">
                  <constructor-arg><list><value>${greeting}</value><value>${from.env}</value><ref bean="count"/></list></constructor-arg>
                </bean>
                <bean id="count" class="java.util.concurrent.atomic.AtomicInteger" p:plain="#{6 * 7}"/>
                <camelContext xmlns:o="urn:orders">
                  <routeContextRef ref="shared"/>
                  <endpoint id="in" uri="jms:queue:${queue}"/>
                  <endpoint id="out" uri="http://shop.example/orders"/>
                  <dataFormats><json id="tidy" library="Jackson"/></dataFormats>
                  <onException>
                    <exception>java.lang.IllegalStateException</exception>
                    <handled><constant>true</constant></handled>
                    <setBody><constant>handled</constant></setBody>
                  </onException>
                  <route><from uri="ref:in"/><to uri="ref:out"/></route>
                  <route><from uri="direct:words"/><setBody><method ref="words" method="toString"/></setBody></route>
                  <route>
                    <from uri="direct:id"/>
                    <setBody><xpath resultType="java.lang.String">/o:order[@n &lt; 2]/@id</xpath></setBody>
                    <marshal><custom ref="tidy"/></marshal>
                    <setBody><simple>
                      {{queue}} ${bodyAs(String)}
                    </simple></setBody>
                  </route>
                </camelContext>
                """))
        .write(
            "shared.xml",
            spring(
                """
                <routeContext id="shared" xmlns="http://camel.apache.org/schema/spring">
                  <route><from uri="direct:fails"/><throwException exceptionType="java.lang.IllegalStateException" message="no"/></route>
                </routeContext>
                """));

    try (Routes routes = folder.load()) {
      assertThat(routes.feed("live.orders").calls())
          .extracting(call -> call.place().line() + " " + call.uri())
          .containsExactly("17 http://shop.example/orders");
      assertThat(ask(routes, "direct:words", "")).isEqualTo("[own, env, 42]");
      assertThat(ask(routes, "direct:id", "<order xmlns='urn:orders' n='1' id='A'/>"))
          .isEqualTo("live.orders \"A\"");
      assertThat(ask(routes, "direct:fails", "")).isEqualTo("handled");
      assertThat(routes.notes()).singleElement().asString().contains("context.xml:1: ", "gone.cfg");
      assertThat(folder.secrets().mask("t0ps3cret")).isEqualTo(Secrets.MASK);
      folder.write("shop.properties", "queue=other");
      assertThat(RouteFolder.read(folder.path())).isNotEqualTo(routes.files);
    }
  }

  @Test
  void aBlueprintFileHasItsDefaultsAndItsCfgFile() {
    folder
        .write("com.acme.shop.cfg", "b = cfg")
        .write(
            "blueprint.xml",
            """
            <blueprint xmlns="http://www.osgi.org/xmlns/blueprint/v1.0.0"
                xmlns:cm="http://aries.apache.org/blueprint/xmlns/blueprint-cm/v1.1.0">
              <cm:property-placeholder persistent-id="com.acme.shop" update-strategy="reload">
                <cm:default-properties>
                  <cm:property name="a" value="default"/>
                  <cm:property name="b" value="default"/>
                </cm:default-properties>
              </cm:property-placeholder>
              <reference id="database" interface="javax.sql.DataSource"/>
              <service ref="text" interface="java.lang.CharSequence"/>
              <bean id="text" class="java.lang.StringBuilder"><argument value="${a}" type="java.lang.String"/></bean>
              <bean id="list" class="java.util.Collections" factory-method="singletonList">
                <argument><ref component-id="text"/></argument>
              </bean>
              <camelContext xmlns="http://camel.apache.org/schema/blueprint">
                <route><from uri="direct:a"/><setBody><simple>${ref:list} {{b}}</simple></setBody></route>
              </camelContext>
            </blueprint>
            """)
        .write(
            "own.xml",
            """
            <camel>
              <bean name="unused" type="com.acme.Gone"/>
              <bean name="own" type="java.util.concurrent.atomic.AtomicInteger">
                <properties><property key="plain" value="7"/></properties>
              </bean>
              <route><from uri="direct:b"/><bean ref="own" method="toString"/></route>
            </camel>
            """);

    try (Routes routes = folder.load()) {
      assertThat(ask(routes, "direct:a", "")).isEqualTo("[default] cfg");
      assertThat(ask(routes, "direct:b", "")).isEqualTo("7");
      assertThat(routes.notes()).isEmpty();
    }
  }

  @Test
  void errorHandlersAndPoliciesComeIntoEachRoutesModel() {
    String steps = "<throwException exceptionType='java.io.IOException' message='no'/></route>";
    folder.write(
        "a.xml",
        spring(
            """
            <bean id="old" class="org.apache.camel.builder.DeadLetterChannelBuilder">
              <property name="deadLetterUri" value="mock:${dead:old}"/>
              <property name="redeliveryPolicy">
                <bean class="org.apache.camel.processor.RedeliveryPolicy" p:maximumRedeliveries="2" p:redeliveryDelay="0"/>
              </property>
            </bean>
            <camelContext errorHandlerRef="old">
              <errorHandler id="new" type="DeadLetterChannel" deadLetterUri="ref:dead" redeliveryPolicyRef="once"/>
              <redeliveryPolicyProfile id="once" maximumRedeliveries="1" redeliveryDelay="0"/>
              <endpoint id="dead" uri="mock:new"/>
              <route id="a"><from uri="direct:a"/>%1$s
              <route id="b" errorHandlerRef="new"><from uri="direct:b"/>%1$s
              <route id="c"><from uri="direct:c"/>
                <onException redeliveryPolicyRef="once"><exception>java.io.IOException</exception></onException>%1$s
            </camelContext>
            """
                .formatted(steps)));

    try (Routes routes = folder.load()) {
      assertThat(List.of("a", "b"))
          .map(id -> (DeadLetterChannelDefinition) route(routes, id).getErrorHandlerFactory())
          .map(it -> it.getDeadLetterUri() + it.getRedeliveryPolicy().getMaximumRedeliveries())
          .containsExactly("mock:old2", "mock:new1");
      var clause = (OnExceptionDefinition) route(routes, "c").getOutputs().get(0);
      assertThat(clause.getRedeliveryPolicyType().getMaximumRedeliveries()).isEqualTo("1");
      assertThat(clause.getRedeliveryPolicyType().getUseExponentialBackOff()).isEqualTo("false");
      ask(routes, "direct:b", "x");
      assertThat(routes.camel().getEndpoint("mock:new", MockEndpoint.class).getExchanges())
          .hasSize(1);
    }
  }

  static Stream<Arguments> mistakes() {
    String route = "<camelContext><route><from uri='jms:a'/>%s</route></camelContext>";
    String usingBean = route.formatted("<to uri='bean:b'/>");
    return Stream.of(
        Arguments.of(route.formatted("\n<to uri='log:a?b=c&d=e'/>"), "Write an & as &amp;"),
        Arguments.of(route.formatted("\n<too\nuri='log:a'/>"), "'too'"),
        Arguments.of(route.formatted("<!--\n--><to\nurl='log:a'/>"), "'url'"),
        Arguments.of(route.formatted("\n<from uri='jms:b'/>"), "given twice"),
        Arguments.of(route.formatted("\n<setBody>text<simple>a</simple></setBody>"), "'text'"),
        Arguments.of(route.formatted("\n<to\n\nuri='seda:a'/>"), "memory"),
        Arguments.of(route.formatted("<!-- ${sum(1)} -->\n<log message='${max(1,2)}'/>"), "max"),
        Arguments.of("\n<bean id='b' class='com.acme.Gone'/>" + usingBean, "com.acme.Gone"),
        Arguments.of(
            "<bean id='b' class='java.lang.Thread'>\n<property name='name' value='${who}'/></bean>"
                + usingBean,
            "who is not set"),
        Arguments.of("\n<x:lookup xmlns:x='urn:x' id='b'/>" + usingBean, "x:lookup"),
        Arguments.of(
            "<bean id='b' class='java.lang.Object'/>\n<bean id='b' class='java.util.Date'/>"
                + usingBean,
            "another bean is named b"),
        Arguments.of("<camelContext>\n<routeContextRef ref='gone'/></camelContext>", "gone"),
        Arguments.of("<camelContext>\n<routeBuilder ref='gone'/></camelContext>", "gone"),
        Arguments.of("<camelContext>\n<rout/></camelContext>", "<rout>"),
        Arguments.of(
            "<camelContext errorHandlerRef='gone'><route>\n<from uri='direct:a'/><stop/></route></camelContext>",
            "no error handler is named gone"));
  }

  @ParameterizedTest
  @MethodSource("mistakes")
  void aMistakeIsReportedAtItsLine(String content, String said) {
    folder.write("a.xml", spring(content)).isRefused("a.xml:2: ", said);
  }

  @Test
  void aSlipInTheFirstTagDoesNotMakeARouteFileData() {
    String routes = spring("<camelContext>" + ROUTE.formatted("a") + "</camelContext>");
    folder
        .write("a.xml", routes.replaceFirst("<beans", "<bean"))
        .isRefused("a.xml:1: ", "not valid");
  }

  @Test
  void anEditMayDeleteARouteFileButNotEmptyIt() throws IOException {
    RouteFolder before = RouteFolder.read(folder.write("a.xml", ROUTE.formatted("a")).path());

    RouteFolder emptied = RouteFolder.read(folder.write("a.xml", "").path());
    assertThatThrownBy(() -> emptied.checkKeeps(before))
        .hasMessageContaining("a.xml: it no longer");
    Files.delete(folder.path().resolve("a.xml"));
    assertThatNoException().isThrownBy(() -> RouteFolder.read(folder.path()).checkKeeps(before));
  }

  @Test
  void anEntityOutsideTheFileIsNotRead() {
    folder
        .write("secret.txt", "jms:a")
        .write(
            "a.xml",
            "<!DOCTYPE route [<!ENTITY e SYSTEM '%s'>]>\n<route><from uri='jms:a'/><setBody><constant>&e;</constant></setBody></route>"
                .formatted(folder.path().resolve("secret.txt").toUri()))
        .isRefused("a.xml:2: ", "outside this file");
  }
}
