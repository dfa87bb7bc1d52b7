package dev.triage.partner.errors;

import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.testing.Child;
import dev.triage.testing.FileServers;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Camel's FTP and SFTP producers on real servers. */
class FtpErrorsTest {
  @AutoClose private static final Endpoints ENDPOINTS = new Endpoints();
  @AutoClose private static FileServers servers;
  @TempDir static Path home;

  @BeforeAll
  static void start() throws Exception {
    servers = new FileServers(home);
  }

  private static String verdictOn(String uri) {
    return ENDPOINTS.verdictOnSending(uri + "&maximumReconnectAttempts=0", "line");
  }

  @ParameterizedTest
  @ValueSource(strings = {"ftp", "sftp"})
  void aServerThatIsDownGotNothing(String scheme) {
    int port = Child.freePort();
    assertThat(
            verdictOn(servers.uri(scheme, "writer", "").replaceFirst(":\\d+/", ":" + port + "/")))
        .isEqualTo("transient, did not act");
  }

  @ParameterizedTest
  @ValueSource(strings = {"ftp", "sftp"})
  void aRefusedLoginOrPermissionIsACredentialFailure(String scheme) {
    assertThat(verdictOn(servers.uri(scheme, "writer", "").replace(FileServers.PASSWORD, "old")))
        .isEqualTo("credential, did not act");
    assertThat(verdictOn(servers.uri(scheme, "reader", ""))).isEqualTo("credential, did not act");
  }

  @Test
  void anUnknownHostKeyIsACredentialFailure() {
    assertThat(verdictOn(servers.uri("sftp", "writer", "") + "&strictHostKeyChecking=yes"))
        .isEqualTo("credential, did not act");
  }

  @ParameterizedTest
  @ValueSource(strings = {"ftp", "sftp"})
  void aMissingFolderOrATakenNameWasNotWrittenTo(String scheme) throws IOException {
    Files.writeString(home.resolve("taken"), "");

    assertThat(verdictOn(servers.uri(scheme, "writer", "gone") + "&autoCreate=false"))
        .isEqualTo("transient, did not act");
    assertThat(verdictOn(servers.uri(scheme, "writer", "") + "&fileName=taken&fileExist=Fail"))
        .isEqualTo("permanent, did not act");
  }

  @ParameterizedTest
  @ValueSource(strings = {"ftp", "sftp"})
  void aTransferThatIsCutMayHaveWritten(String scheme) throws IOException {
    Files.deleteIfExists(home.resolve("cut"));

    assertThat(verdictOn(servers.uri(scheme, "writer", "") + "&fileName=cut&fileExist=Append"))
        .isEqualTo("transient, may have acted");
    assertThat(home.resolve("cut")).isNotEmptyFile();
  }
}
