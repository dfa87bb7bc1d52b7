package dev.triage.partner.errors;

import jakarta.mail.SendFailedException;
import java.nio.file.FileSystemException;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.List;
import org.springframework.jdbc.CannotGetJdbcConnectionException;

/**
 * How far a database, mail or file call had got when it threw. Their libraries throw the same types
 * before and after the write, so this goes by the method that threw. If a release renames one, the
 * tests on the real producers fail.
 */
enum CallPhase {
  /** Getting a connection to a database, or logging in to a file server. */
  CONNECTING,
  BEFORE_WRITE,
  /** Some or all of the write was made. */
  AFTER_WRITE,
  UNKNOWN;

  private static final List<String> CONNECTS =
      List.of(
          "DataSource.getConnection",
          "DriverManager.getConnection",
          "RemoteFileProducer.connectIfNecessary");

  private static final List<String> PREPARES =
      List.of(
          "SqlPrepareStatementStrategy.prepareQuery",
          "SqlProducer.populateStatement",
          "JdbcPrepareStatementStrategy.prepareQuery",
          "JdbcPrepareStatementStrategy.populateStatement",
          "MailBinding.populateMailMessage",
          "SMTPTransport.protocolConnect",
          "SMTPTransport.mailFrom",
          "SMTPTransport.rcptTo",
          "SMTPTransport.data",
          "GenericFileProducer.createFileName",
          "GenericFileProducer.throwFileAlreadyExistException",
          "FtpOperations.buildDirectory",
          "SftpOperations.buildDirectory",
          "FileOperations.applyExistingFilePolicy",
          "FileOperations.handleNullBody");

  private static final List<String> FINISHES =
      List.of(
          "SqlEndpoint.queryForList",
          "SqlEndpoint.queryForObject",
          "JdbcProducer.setResultSet",
          "GenericFileProducer.writeChecksumFile",
          "GenericFileProducer.writeDoneFile",
          "FileOperations.setPermissions",
          "ChannelSftp.chmod");

  /** These open the file too, which alone fails with a {@link FileSystemException}. */
  private static final List<String> WRITES_FILE =
      List.of("FileOperations.writeFileByStream", "FileOperations.writeFileByReaderWithCharset");

  /** The chain is outermost first. */
  static CallPhase of(List<Throwable> chain) {
    for (Throwable link : chain) {
      if (thrownIn(FINISHES, link) || wroteSome(link)) {
        return AFTER_WRITE;
      }
      if (link instanceof CannotGetJdbcConnectionException || thrownIn(CONNECTS, link)) {
        return CONNECTING;
      }
      if (thrownIn(PREPARES, link)) {
        return BEFORE_WRITE;
      }
      if (link instanceof SQLException) {
        break; // Its causes may tell of a reconnect that followed the statement.
      }
    }
    return UNKNOWN;
  }

  /** Whether it was thrown between connecting to a mail server and logging in. */
  static boolean isMailHandshake(Throwable link) {
    return thrownIn(List.of("SMTPTransport.protocolConnect"), link);
  }

  private static boolean wroteSome(Throwable link) {
    if (link instanceof SendFailedException mail) {
      return mail.getValidSentAddresses() != null && mail.getValidSentAddresses().length > 0;
    }
    return !(link instanceof FileSystemException) && thrownIn(WRITES_FILE, link);
  }

  /** Each of the methods is the end of a class's name, a dot and a method's name. */
  private static boolean thrownIn(List<String> methods, Throwable link) {
    return Arrays.stream(link.getStackTrace())
        .map(at -> at.getClassName() + "." + at.getMethodName())
        .anyMatch(at -> methods.stream().anyMatch(at::endsWith));
  }
}
