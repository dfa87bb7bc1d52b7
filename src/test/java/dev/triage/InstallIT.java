package dev.triage;

import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.testing.Child;
import dev.triage.testing.Partner;
import dev.triage.testing.Rig;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class InstallIT {
  @TempDir Path folder;

  @Test
  void theArchiveRunsTheMainJobOutsideTheCheckout() throws Exception {
    Path opt = Files.createDirectory(folder.resolve("my programs"));
    assertThat(
            run(
                    "tar",
                    "tar",
                    "-xzf",
                    only(Path.of("target"), ".tar.gz").toString(),
                    "-C",
                    opt.toString())
                .awaitExit())
        .isZero();
    Path home = only(opt, "");
    assertThat(home.resolve("triage.service")).exists();
    String triage =
        Files.createSymbolicLink(folder.resolve("triage"), home.resolve("triage")).toString();

    Child samples = run("check", triage, "check", "--routes", home.resolve("routes").toString());
    assertThat(samples.awaitExit()).as(samples.log()).isZero();
    assertThat(samples.log()).doesNotContain("warning");
    try (Child demo = run("demo", triage, "demo", "--listen", "0")) {
      demo.await("the demo", () -> Files.exists(folder.resolve("data/demo/url")));
      assertThat(demo.terminate()).isEqualTo(143);
    }
    assertThat(run("init", triage, "init", "routes").awaitExit()).isZero();
    Path kafka =
        Files.writeString(folder.resolve("routes/k.yaml"), Rig.route("jms:k", "- to: kafka:k"));
    Child missing = run("missing", triage, "check");
    assertThat(missing.awaitExit()).isEqualTo(2);
    assertThat(missing.log()).contains("/lib/pom.xml' -Dadd=camel-kafka");
    assertThat(home.resolve("lib/pom.xml")).exists();
    Files.delete(kafka);
    Files.writeString(folder.resolve("order.json"), "{\"id\": 42}");

    try (Partner partner = Partner.start();
        Child running =
            new Child(
                List.of(triage, "run", "--listen", "0", "--broker-port", "0", "--stomp-port", "0"),
                Map.of("PARTNER_URL", partner.url()),
                folder.resolve("run.log"))) {
      running.await("the address", () -> Files.exists(folder.resolve("data/url")));
      assertThat(run("send", triage, "send", "orders", "order.json").awaitExit()).isZero();
      Rig.until("the call", () -> !partner.calls().isEmpty());
      assertThat(partner.calls().get(0).body()).isEqualTo("{\"id\": 42}");
      assertThat(running.terminate()).isEqualTo(143);
      assertThat(running.log()).contains("Stopped.").doesNotContain("ERROR", "Exception");
    }
  }

  private Child run(String name, String... command) {
    return new Child(List.of(command), Map.of(), folder.resolve(name + ".log"));
  }

  private static Path only(Path in, String suffix) throws Exception {
    try (Stream<Path> files = Files.list(in.toAbsolutePath())) {
      List<Path> found = files.filter(file -> file.toString().endsWith(suffix)).toList();
      assertThat(found).hasSize(1);
      return found.get(0);
    }
  }
}
