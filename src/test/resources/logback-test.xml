<!-- Logback's own default is DEBUG, at which a broker spends its time on the log. -->
<configuration>
  <appender name="out" class="ch.qos.logback.core.ConsoleAppender">
    <encoder>
      <pattern>%d{HH:mm:ss.SSS} %-5level %logger{20} %msg%n</pattern>
    </encoder>
  </appender>
  <logger name="org.apache.activemq.audit" level="OFF"/>
  <logger name="org.apache.activemq.artemis" level="ERROR"/>
  <root level="INFO">
    <appender-ref ref="out"/>
  </root>
</configuration>
