package dev.triage.partner.errors;

import static dev.triage.policy.Thrown.Kind.ACCESS_DENIED;
import static dev.triage.policy.Thrown.Kind.BROKEN_OFF;
import static dev.triage.policy.Thrown.Kind.CERTIFICATE;
import static dev.triage.policy.Thrown.Kind.NOT_CONNECTED;
import static dev.triage.policy.Thrown.Kind.NOT_OPENED;
import static dev.triage.policy.Thrown.Kind.REFUSED;

import com.jcraft.jsch.ChannelSftp;
import com.jcraft.jsch.JSchAlgoNegoFailException;
import com.jcraft.jsch.JSchException;
import com.jcraft.jsch.JSchHostKeyException;
import com.jcraft.jsch.SftpException;
import dev.triage.policy.Thrown.Kind;
import java.util.regex.Pattern;
import org.apache.camel.component.file.GenericFileOperationFailedException;
import org.jspecify.annotations.Nullable;

/** Reads an FTP server's error by its reply code, and an SFTP server's by its status. */
final class FtpErrors {
  /** JSch tells of a refused login only in words. */
  private static final Pattern LOGIN =
      Pattern.compile("(?i)auth (fail|cancel)|authentication failures|invalid privatekey");

  private static final Pattern NO_PERMISSION =
      Pattern.compile("(?i)permission|access (is )?denied");
  private static final Pattern NO_FOLDER = Pattern.compile("(?i)no such|cannot find|invalid path");

  private FtpErrors() {}

  static @Nullable Kind classify(Throwable link) {
    String words = String.valueOf(link.getMessage());
    if (link instanceof JSchHostKeyException || link instanceof JSchAlgoNegoFailException) {
      return CERTIFICATE;
    } else if (link instanceof JSchException) {
      return LOGIN.matcher(words).find() ? ACCESS_DENIED : BROKEN_OFF;
    } else if (link instanceof SftpException sftp) {
      return byStatus(sftp.id);
    } else if (link instanceof GenericFileOperationFailedException ftp && ftp.getCause() == null) {
      // With a cause, the code is that of some earlier command.
      return words.startsWith("File already exist") || words.startsWith("Cannot write null body")
          ? REFUSED
          : byReply(ftp.getCode(), String.valueOf(ftp.getReason()));
    }
    return null;
  }

  /** JSch gives the general failure for a lost connection too, and servers for a full disk. */
  private static Kind byStatus(int status) {
    return switch (status) {
      case ChannelSftp.SSH_FX_PERMISSION_DENIED -> ACCESS_DENIED;
      case ChannelSftp.SSH_FX_NO_SUCH_FILE -> NOT_OPENED;
      case ChannelSftp.SSH_FX_OP_UNSUPPORTED -> REFUSED;
      default -> BROKEN_OFF;
    };
  }

  /**
   * RFC 959. Servers send 450, 452, 550 and 552 after a part of the transfer too, so only their
   * words can show that nothing was written.
   */
  private static @Nullable Kind byReply(int code, String words) {
    if (code < 400) {
      return code == 332 ? ACCESS_DENIED : null;
    } else if (code >= 550 && NO_PERMISSION.matcher(words).find()) {
      return ACCESS_DENIED;
    } else if (code >= 550 && NO_FOLDER.matcher(words).find()) {
      return NOT_OPENED;
    }
    return switch (code) {
      case 430, 530, 532, 534 -> ACCESS_DENIED;
      case 425 -> NOT_CONNECTED; // the data connection
      case 500, 501, 502, 504, 553 -> REFUSED; // the command, or the file's name
      default -> BROKEN_OFF;
    };
  }
}
