package dev.triage.partner.errors;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.triage.policy.Thrown.Kind;
import dev.triage.testing.Answer;
import dev.triage.testing.Partner;
import jakarta.jms.JMSException;
import jakarta.jms.JMSSecurityException;
import jakarta.mail.AuthenticationFailedException;
import jakarta.mail.SendFailedException;
import jakarta.mail.internet.InternetAddress;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.net.ConnectException;
import java.net.SocketTimeoutException;
import java.net.UnknownHostException;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;
import javax.net.ssl.SSLHandshakeException;
import org.apache.camel.RuntimeCamelException;
import org.apache.camel.ValidationException;
import org.apache.hc.client5.http.ConnectTimeoutException;
import org.apache.hc.client5.http.classic.methods.HttpPost;
import org.apache.hc.client5.http.impl.classic.HttpClients;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.eclipse.angus.mail.smtp.SMTPAddressFailedException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.jdbc.CannotGetJdbcConnectionException;
import org.springframework.jms.UncategorizedJmsException;
import org.xml.sax.SAXParseException;

class ExceptionsTest {
  private static Kind kindOf(ThrowingCallable call) {
    return Exceptions.describe(catchThrowable(call)).kind();
  }

  private static Exception smtp(int code) {
    return new SendFailedException(
        "Invalid Addresses",
        new SMTPAddressFailedException(new InternetAddress(), "RCPT", code, ""));
  }

  static Stream<Arguments> exceptions() {
    return Stream.of(
        arguments(new UnknownHostException("h"), Kind.NOT_CONNECTED),
        arguments(new ConnectTimeoutException("h"), Kind.NOT_CONNECTED),
        arguments(new SocketTimeoutException(), Kind.TIMED_OUT),
        arguments(new SSLHandshakeException("Remote host terminated"), Kind.NOT_CONNECTED),
        arguments(new SSLException("Connection reset"), Kind.BROKEN_OFF),
        arguments(new SSLException("Received fatal alert: unknown_ca"), Kind.CERTIFICATE),
        arguments(new AccessDeniedException("f"), Kind.ACCESS_DENIED),
        arguments(new FileNotFoundException("f (Permission denied)"), Kind.ACCESS_DENIED),
        arguments(new OverlappingFileLockException(), Kind.BUSY),
        arguments(new IOException("No space left on device"), Kind.BROKEN_OFF),
        arguments(new SQLException("deadlock", "40P01"), Kind.BUSY),
        arguments(new SQLException("lost", "08006", new IOException()), Kind.BROKEN_OFF),
        arguments(new SQLException("duplicate", "23505"), Kind.REFUSED),
        arguments(new SQLException("not allowed", "42501"), Kind.ACCESS_DENIED),
        arguments(
            new CannotGetJdbcConnectionException("no", new SQLException("password", "28P01")),
            Kind.ACCESS_DENIED),
        arguments(new UncategorizedJmsException(new JMSException("gone")), Kind.BROKEN_OFF),
        arguments(new JMSException("no").initCause(new ConnectException()), Kind.NOT_CONNECTED),
        arguments(new UncategorizedJmsException(new JMSSecurityException("")), Kind.ACCESS_DENIED),
        arguments(new AuthenticationFailedException(), Kind.ACCESS_DENIED),
        arguments(smtp(450), Kind.BUSY),
        arguments(smtp(550), Kind.REFUSED),
        arguments(new SAXParseException("bad", null), Kind.MALFORMED),
        arguments(new ValidationException(null, "no id"), Kind.INVALID),
        arguments(new NullPointerException(), Kind.UNCLASSIFIED),
        arguments(new StackOverflowError(), Kind.UNCLASSIFIED));
  }

  @ParameterizedTest
  @MethodSource("exceptions")
  void anExceptionIsJudgedThroughItsWrappers(Throwable thrown, Kind kind) {
    assertThat(Exceptions.describe(new RuntimeCamelException(thrown)).kind()).isEqualTo(kind);
  }

  @Test
  void brokenJsonIsNoNetworkFaultThoughItIsAnIOException() {
    assertThat(kindOf(() -> new ObjectMapper().readTree("{oops"))).isEqualTo(Kind.MALFORMED);
  }

  @Test
  void aHangUpMayHaveBeenActedOnAndARefusedConnectionWasNot() throws IOException {
    try (Partner partner = Partner.start();
        var http = HttpClients.custom().disableAutomaticRetries().build()) {
      partner.answer(call -> Answer.hangUp());
      ThrowingCallable post = () -> http.execute(new HttpPost(partner.url()), reply -> "");
      assertThat(kindOf(post)).isEqualTo(Kind.BROKEN_OFF);
      partner.stop();
      assertThat(kindOf(post)).isEqualTo(Kind.NOT_CONNECTED);
    }
  }

  @Test
  void aRealDatabasesConstraintIsPermanentAndItsLockIsNot(@TempDir Path dir) throws SQLException {
    String url = "jdbc:sqlite:" + dir.resolve("db") + "?busy_timeout=1";
    try (var first = DriverManager.getConnection(url);
        var second = DriverManager.getConnection(url);
        var one = first.createStatement();
        var other = second.createStatement()) {
      one.execute("create table t (id integer not null)");
      assertThat(kindOf(() -> one.execute("insert into t values (null)"))).isEqualTo(Kind.REFUSED);
      one.execute("begin exclusive");
      assertThat(kindOf(() -> other.execute("insert into t values (1)"))).isEqualTo(Kind.BUSY);
    }
  }

  @Test
  void theMessageSaysEachThingOnceEvenIfTheChainIsACircle() {
    Exception outer = new IllegalStateException("could not send");
    outer.initCause(new RuntimeException(new IOException("disk full", outer)));
    assertThat(Exceptions.describe(outer).message())
        .isEqualTo("IllegalStateException: could not send; caused by IOException: disk full");
  }
}
