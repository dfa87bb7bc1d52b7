package dev.triage.partner.errors;

import static dev.triage.policy.Thrown.Kind.ACCESS_DENIED;
import static dev.triage.policy.Thrown.Kind.BROKEN_OFF;
import static dev.triage.policy.Thrown.Kind.BUSY;
import static dev.triage.policy.Thrown.Kind.CERTIFICATE;
import static dev.triage.policy.Thrown.Kind.INVALID;
import static dev.triage.policy.Thrown.Kind.MALFORMED;
import static dev.triage.policy.Thrown.Kind.NOT_CONNECTED;
import static dev.triage.policy.Thrown.Kind.NOT_OPENED;
import static dev.triage.policy.Thrown.Kind.REFUSED;
import static dev.triage.policy.Thrown.Kind.TIMED_OUT;
import static dev.triage.policy.Thrown.Kind.UNCLASSIFIED;

import dev.triage.policy.Thrown;
import dev.triage.policy.Thrown.Kind;
import jakarta.mail.MessagingException;
import java.io.FileNotFoundException;
import java.nio.file.FileSystemException;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.Function;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.net.ssl.SSLException;
import org.apache.camel.Endpoint;
import org.apache.camel.component.sql.SqlEndpoint;
import org.apache.commons.lang3.exception.ExceptionUtils;
import org.jspecify.annotations.Nullable;

/** Turns an exception into the plain record that the policy classifies. */
public final class Exceptions {
  private static final int LONGEST_CHAIN = 32;
  private static final int LONGEST_MESSAGE = 64 * 1024;

  /** The alerts by which a TLS peer turns our certificate down. The JDK gives them only as text. */
  private static final Pattern CERTIFICATE_ALERT =
      Pattern.compile(
          "fatal alert: (\\w*certificate\\w*|unknown_ca|access_denied|handshake_failure)");

  /**
   * The first classifier that recognises any link of the chain decides, so the specific come first:
   * a parse error is an IOException, and a connect timeout a SocketTimeoutException.
   */
  private static final List<Function<Throwable, @Nullable Kind>> CLASSIFIERS =
      List.of(
          named(
              CERTIFICATE,
              "java.security.cert.CertificateException",
              "java.security.cert.CertPathValidatorException",
              "java.security.cert.CertPathBuilderException",
              "javax.net.ssl.SSLPeerUnverifiedException"),
          Exceptions::certificateAlert,
          link -> link instanceof PrivateAddressException ? Kind.PRIVATE_ADDRESS : null,
          link -> link instanceof TokenException token ? token.kind : null,
          link -> link instanceof MissingSecretException ? Kind.NO_SECRET : null,
          named(
              ACCESS_DENIED,
              "java.nio.file.AccessDeniedException",
              "jakarta.jms.JMSSecurityException",
              "jakarta.jms.JMSSecurityRuntimeException",
              "java.lang.SecurityException"),
          link -> link instanceof SQLException sql ? SqlErrors.classify(sql) : null,
          link -> link instanceof MessagingException mail ? MailErrors.classify(mail) : null,
          FtpErrors::classify,
          Exceptions::file,
          named(
              NOT_CONNECTED,
              "java.net.ConnectException",
              "java.net.UnknownHostException",
              "java.net.NoRouteToHostException",
              "java.net.BindException",
              "java.net.http.HttpConnectTimeoutException",
              "javax.net.ssl.SSLHandshakeException",
              "org.apache.hc.client5.http.ConnectTimeoutException",
              "org.apache.hc.core5.http.ConnectionRequestTimeoutException",
              "org.eclipse.angus.mail.util.MailConnectException"),
          named(
              BUSY,
              "java.nio.channels.OverlappingFileLockException",
              "jakarta.jms.ResourceAllocationException",
              "jakarta.jms.TransactionRolledBackException",
              "org.apache.activemq.artemis.api.core.ActiveMQAddressFullException",
              "org.springframework.dao.ConcurrencyFailureException"),
          named(INVALID, "org.apache.camel.ValidationException"),
          named(Kind.NOT_MAPPED, "com.schibsted.spt.data.jslt.JsltException"),
          named(Kind.FIELD_MISSING, "com.jayway.jsonpath.PathNotFoundException"),
          named(
              MALFORMED,
              "com.fasterxml.jackson.core.JacksonException",
              "com.jayway.jsonpath.InvalidJsonException",
              "net.minidev.json.parser.ParseException",
              "org.apache.camel.util.json.DeserializationException",
              "org.apache.commons.csv.CSVException",
              "org.xml.sax.SAXParseException",
              "javax.xml.stream.XMLStreamException",
              "java.io.CharConversionException",
              "java.nio.charset.CharacterCodingException",
              "java.io.UnsupportedEncodingException",
              "java.util.zip.ZipException",
              "java.lang.NumberFormatException",
              "java.time.format.DateTimeParseException",
              "jakarta.jms.MessageFormatException"),
          named(
              REFUSED,
              "java.net.MalformedURLException",
              "java.net.URISyntaxException",
              "java.nio.file.FileAlreadyExistsException",
              "jakarta.jms.InvalidDestinationException",
              "jakarta.mail.internet.AddressException",
              "org.springframework.dao.DataIntegrityViolationException",
              "org.springframework.dao.InvalidDataAccessResourceUsageException"),
          named(NOT_OPENED, "java.io.FileNotFoundException", "java.nio.file.FileSystemException"),
          named(
              TIMED_OUT,
              "java.net.SocketTimeoutException",
              "java.net.http.HttpTimeoutException",
              "java.util.concurrent.TimeoutException",
              "org.apache.camel.ExchangeTimedOutException",
              "org.springframework.dao.QueryTimeoutException"),
          named(
              BROKEN_OFF,
              "java.io.IOException",
              "jakarta.jms.JMSException",
              "jakarta.jms.JMSRuntimeException",
              "org.springframework.dao.TransientDataAccessException",
              "org.springframework.dao.RecoverableDataAccessException",
              "org.springframework.dao.DataAccessResourceFailureException"),
          named(MALFORMED, "org.apache.camel.TypeConversionException"));

  private Exceptions() {}

  /** Classifies the whole cause chain. The message is not masked. */
  public static Thrown describe(Throwable thrown) {
    return describe(thrown, false);
  }

  /** For what this endpoint's producer threw. */
  public static Thrown describe(Throwable thrown, Endpoint endpoint) {
    return describe(
        thrown,
        endpoint instanceof SqlEndpoint sql && sql.isBatch() && !sql.isBatchAutoCommitDisabled());
  }

  /** Where each row commits by itself, the refusal of one says nothing of those before it. */
  private static Thrown describe(Throwable thrown, boolean commitsEachRow) {
    List<Throwable> chain =
        Stream.iterate(thrown, Objects::nonNull, Throwable::getCause).limit(LONGEST_CHAIN).toList();
    List<String> types = chain.stream().flatMap(Exceptions::typesOf).distinct().toList();
    CallPhase stage = CallPhase.of(chain);
    Kind kind = kind(chain);
    if (stage == CallPhase.CONNECTING && kind != ACCESS_DENIED && kind != CERTIFICATE) {
      kind = NOT_CONNECTED;
    }
    boolean mayHaveActed =
        stage == CallPhase.UNKNOWN
            ? commitsEachRow || kind.mayHaveActed()
            : stage == CallPhase.AFTER_WRITE;
    TokenException token = ExceptionUtils.throwableOfType(thrown, TokenException.class);
    return new Thrown(
        kind, types, message(chain), mayHaveActed, token == null ? null : token.namedWait);
  }

  private static Kind kind(List<Throwable> chain) {
    for (Function<Throwable, @Nullable Kind> classifier : CLASSIFIERS) {
      for (Throwable link : chain) {
        Kind kind = classifier.apply(link);
        if (kind != null) {
          return kind;
        }
      }
    }
    return UNCLASSIFIED;
  }

  /** Each link that adds something, outermost first. Wrappers tend to repeat their cause. */
  private static String message(List<Throwable> chain) {
    StringBuilder text = new StringBuilder();
    for (Throwable link : chain) {
      String words = link.getMessage() == null ? "" : link.getMessage().strip();
      if (link instanceof MissingSecretException) {
        text = new StringBuilder(words); // It is written for an operator, and says all.
        break;
      }
      boolean bareWrapper =
          link.getCause() != null
              && (words.equals(link.getCause().toString())
                  || words.startsWith("Exception occurred during execution on the exchange"));
      if (!bareWrapper && (text.isEmpty() || text.indexOf(words) < 0)) {
        text.append(text.isEmpty() ? "" : "; caused by ").append(link.getClass().getSimpleName());
        text.append(words.isEmpty() ? "" : ": ").append(words);
      }
    }
    return text.substring(0, Math.min(text.length(), LONGEST_MESSAGE));
  }

  private static Stream<String> typesOf(Throwable link) {
    return Stream.<Class<?>>iterate(
            link.getClass(), type -> type != Object.class, Class::getSuperclass)
        .map(Class::getName);
  }

  /** Recognises an exception that is of one of these types, or extends one. */
  private static Function<Throwable, @Nullable Kind> named(Kind kind, String... types) {
    Set<String> names = Set.of(types);
    return link -> typesOf(link).anyMatch(names::contains) ? kind : null;
  }

  private static @Nullable Kind certificateAlert(Throwable link) {
    return link instanceof SSLException
            && CERTIFICATE_ALERT.matcher(String.valueOf(link.getMessage())).find()
        ? CERTIFICATE
        : null;
  }

  /** java.io gives the system's reason only as text. */
  private static @Nullable Kind file(Throwable link) {
    String words = String.valueOf(link.getMessage());
    if (link instanceof FileNotFoundException || link instanceof FileSystemException) {
      if (words.matches("(?s).*(Permission denied|Access is denied|Operation not permitted).*")) {
        return ACCESS_DENIED;
      }
      if (words.matches("(?s).*(used by another process|resource busy|Text file busy).*")) {
        return BUSY;
      }
      if (words.matches("(?s).*(File name too long|Is a directory).*")) {
        return REFUSED;
      }
    }
    return null;
  }
}
