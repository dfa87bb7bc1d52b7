package dev.triage.partner.errors;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Camel's file producer on a real folder. */
class FileErrorsTest {
  @AutoClose private static final Endpoints ENDPOINTS = new Endpoints();

  @TempDir Path dir;

  private String append(String options, Object body) {
    return ENDPOINTS.verdictOnSending("file:" + dir + "?fileExist=Append&" + options, body);
  }

  @Test
  void aFileThatCannotBeOpenedWasNotWrittenTo() throws IOException {
    Files.writeString(dir.resolve("plain"), "");
    String notOpened = "transient, did not act";
    assertThat(append("fileName=gone/out&autoCreate=false", "line")).isEqualTo(notOpened);
    assertThat(append("fileName=plain/out", new byte[1])).isEqualTo(notOpened);
    assertThat(append("fileName=plain/out&charset=UTF-8", "line")).isEqualTo(notOpened);
  }

  @Test
  void aWriteThatCamelRefusesWasNotMade() throws IOException {
    Files.writeString(dir.resolve("out"), "");
    String refused = "permanent, did not act";
    assertThat(ENDPOINTS.verdictOnSending("file:" + dir + "?fileName=out&fileExist=Fail", "line"))
        .isEqualTo(refused);
    assertThat(append("fileName=../out", "line")).isEqualTo(refused);
    assertThat(append("fileName=out", null)).isEqualTo(refused);
  }

  @Test
  void aWriteThatBrokeOffLeavesItsStart() throws IOException {
    InputStream closed = InputStream.nullInputStream();
    closed.close();
    var body = new SequenceInputStream(new ByteArrayInputStream(new byte[] {'a'}), closed);

    assertThat(append("fileName=out", body)).isEqualTo("transient, may have acted");
    assertThat(dir.resolve("out")).hasContent("a");
  }

  @Test
  void aCharacterThatTheCharsetLacksBreaksTheWriteOff() {
    assertThat(append("fileName=out&charset=US-ASCII", "5 €"))
        .isEqualTo("permanent, may have acted");
    assertThat(dir.resolve("out")).content().startsWith("5 ");
  }

  @Test
  void aDoneFileThatCannotBeOpenedComesAfterTheWrite() throws IOException {
    Files.writeString(dir.resolve("plain"), "");
    assertThat(append("fileName=out&doneFileName=plain/done", "line"))
        .isEqualTo("transient, may have acted");
    assertThat(dir.resolve("out")).hasContent("line");
  }
}
