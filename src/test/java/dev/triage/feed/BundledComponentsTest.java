package dev.triage.feed;

import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.testing.FileServers;
import java.nio.file.Path;
import java.util.Map;
import org.jdbi.v3.core.Jdbi;
import org.junit.jupiter.api.Test;

/** FTP, SFTP, JDBC and CSV on a feed, with real servers. */
class BundledComponentsTest extends OnRig {
  @Test
  void aFinishedWriteIsNotRepeatedAndAFailedOneIsClassified() throws Exception {
    Path home = folder.resolve("server");
    String database = "jdbc:sqlite:" + folder.resolve("shop.db");
    Jdbi shop = Jdbi.create(database);
    shop.useHandle(db -> db.execute("CREATE TABLE orders (name TEXT UNIQUE)"));
    try (FileServers servers = new FileServers(home)) {
      String ftp = servers.uri("ftp", "writer", "");
      String sftp = servers.uri("sftp", "writer", "");
      String insert =
          """
          - setBody: { simple: "insert into orders values ('${body}')" }
          - to: jdbc:db
          """;
      rig.write(
              "db.camel.yaml",
              "- beans: [ { name: db, type: org.sqlite.SQLiteDataSource, properties: { url: '%s' } } ]"
                  .formatted(database))
          .settings("feeds: { in: { retry: { attempts: 500, first-wait: 50ms, multiplier: 1 } } }")
          .feed(
              "in",
              """
              - to: %s&fileName=${header.name}.ftp&fileExist=Append
              - toD: %s&fileName=${header.name}.sftp&fileExist=Append
              %s- to: PARTNER/wait?httpMethod=PUT
              """
                  .formatted(ftp, sftp, insert))
          .feed("twice", insert)
          .feed("cut", "- to: " + sftp + "&fileName=cut&fileExist=Append")
          .feed("csv", "- unmarshal: { csv: {} }");
      answer(503);
      rig.start().queues().send("in", "m", Map.of("name", "order"));
      rig.awaitCalls(2);
      rig.stop();
      answer(200);
      rig.start().awaitSettled("in", 1);

      assertThat(rig.status("in").delivered()).isEqualTo(1);
      assertThat(home.resolve("order.ftp")).hasContent("m");
      assertThat(home.resolve("order.sftp")).hasContent("m");
      assertThat(reasonFor("twice", "m")).isEqualTo("rejected");
      assertThat(reasonFor("cut", "m")).isEqualTo("outcome-unknown");
      assertThat(reasonFor("csv", "a,\"never closed")).isEqualTo("unreadable");
    }
  }

  private String reasonFor(String feed, String body) throws Exception {
    rig.queues().send(feed, body);
    rig.awaitSettled(feed, 1);
    return rig.deadLetters(feed).get(0).getStringProperty("triageReason");
  }

  @Test
  void aRefusedLoginPausesItsServerAloneAndABacklogOpensFewConnections() throws Exception {
    Path home = folder.resolve("server");
    try (FileServers servers = new FileServers(home)) {
      String ftp = servers.uri("ftp", "writer", "");
      rig.settings(
              "partners: { files: { url: '%s', concurrency: 2 } }"
                  .formatted(ftp.split("\\?", 2)[0]))
          .feed("in", "- to: " + ftp)
          .feed(
              "old",
              "- to: " + servers.uri("sftp", "writer", "").replace(FileServers.PASSWORD, "old"))
          .start();
      rig.queues().send("old", "m");
      awaitPausedWith(servers.uri("sftp", "writer", "").replaceAll("//writer@|/\\?.*", ""), 1);
      for (int i = 0; i < 30; i++) {
        rig.queues().send("in", "m" + i);
      }
      rig.awaitSettled("in", 30);

      assertThat(home.toFile().list()).hasSize(30);
      assertThat(servers.ftpLogins.get()).isBetween(1, 2);
    }
  }
}
