<beans xmlns="http://www.springframework.org/schema/beans">
  <bean id="prices" class="java.lang.String"/>
  <bean id="quote" class="java.lang.String">
    <constructor-arg ref="prices"/>
  </bean>
  <camelContext xmlns="http://camel.apache.org/schema/spring">
    <route id="all">
      <from uri="jms:topic:prices.*"/>
      <setBody><simple>to ${header.JMSDestination}</simple></setBody>
      <to uri="{{env:LOCAL_URL}}/shop/all"/>
    </route>
    <route id="urgent">
      <from uri="jms:topic:prices.eu?selector=urgent = true"/>
      <bean ref="quote" method="toString"/>
      <to uri="{{env:LOCAL_URL}}/shop/urgent"/>
    </route>
  </camelContext>
</beans>
