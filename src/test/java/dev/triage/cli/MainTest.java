package dev.triage.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.cli.support.Terminal;
import dev.triage.testing.Answer;
import dev.triage.testing.Partner;
import dev.triage.testing.Shell;
import dev.triage.testing.TriageProcess.Result;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import picocli.CommandLine;

class MainTest {
  private final Shell shell = new Shell(Map.of());

  private static Shell at(Partner server) {
    return new Shell(Map.of("TRIAGE_URL", server.url(), "TRIAGE_TOKEN", "t0ken"));
  }

  @Test
  void everyCommandInTheHelpHasHelpAndCompletionOfItsOwn() {
    String help = shell.run("--help").out();
    String completion = shell.run("completion").out();

    assertThat(help.lines().filter(line -> line.matches("  [a-z]+ .*")))
        .hasSizeGreaterThan(7)
        .allSatisfy(
            line -> {
              String command = line.strip().split(" ", 2)[0];
              assertThat(shell.run(command, "--help").out()).contains("Usage: triage " + command);
              assertThat(completion).contains("_picocli_triage_" + command);
            });
    assertThat(shell.run("--version").out()).startsWith("Triage ");
    assertThat(shell.run().exit()).isEqualTo(2);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "stats | did you mean status?",
        "status --jsno | did you mean --json?",
        "status --limit many | --limit",
        "pause | NAME",
        "status --url http://127.0.0.1:1 | TRIAGE_TOKEN",
        "run --listen nowhere | HOST:PORT",
        "demo --listen 127.0.0.1:70000 | HOST:PORT",
        "run --stomp-port -1 | 0 to 65535",
        "demo --routes nowhere --listen 0 --broker-port 70000 | 0 to 65535",
        "send orders --header nonsense | NAME=VALUE",
        "send orders --header name=J\uFFFDrg | LC_ALL",
      })
  void wrongUsageIsOneLineAndExitStatus2(String typed, String words) {
    Result result = shell.run(typed.split(" ", -1));

    assertThat(result.exit()).isEqualTo(2);
    assertThat(result.err()).hasLineCount(1).contains(words);
    assertThat(result.out()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "true, run, true",
    "true, run --open-metrics, true",
    "false, run --open-metrics, true",
    "true, run --open-metrics=false, false",
    "'', run, false"
  })
  void aTypedFlagWinsOverItsVariable(String variable, String typed, boolean on) {
    OutputStream nowhere = OutputStream.nullOutputStream();
    Map<String, String> env = Map.of("TRIAGE_OPEN_METRICS", variable);
    CommandLine parser =
        Main.parser(
            new Terminal(env, InputStream.nullInputStream(), nowhere, nowhere, false), "run");

    parser.parseArgs(typed.split(" ", -1));

    RunCommand run = parser.getSubcommands().get("run").getCommand();
    assertThat(run.openMetrics).isEqualTo(on);
  }

  @Test
  void aShortTokenStopsTheStartBeforeAnythingIsOpened(@TempDir Path folder) {
    Result result =
        new Shell(Map.of("TRIAGE_TOKEN", "hunter2"))
            .run("run", "--routes", folder + "/none", "--data", folder + "/data", "--listen", "0");

    assertThat(result.exit()).isEqualTo(2);
    assertThat(result.err()).hasLineCount(1).contains("TRIAGE_TOKEN", "16", "openssl rand -hex 32");
    assertThat(folder).isEmptyDirectory();
  }

  @Test
  void withNothingRunningItSaysWhereItLooked(@TempDir Path folder) {
    Result result = new Shell(Map.of("TRIAGE_DATA", folder + "/${x}")).run("status");

    assertThat(result.exit()).isEqualTo(1);
    assertThat(result.err()).hasLineCount(1).contains("No Triage is running", folder + "/${x}");
  }

  @Test
  void aTypedDataFolderWinsOverTheVariablesForAnotherInstance(@TempDir Path data)
      throws IOException {
    try (Partner other = Partner.start();
        Partner meant = Partner.start()) {
      meant.answer(call -> Answer.status(200).body("{\"message\": \"Paused.\"}"));
      Files.writeString(data.resolve("url"), meant.url() + "\n");
      Files.writeString(data.resolve("token"), "its-own\n");

      assertThat(at(other).run("pause", "orders", "--data", data.toString()).exit()).isZero();
      assertThat(other.calls()).isEmpty();
      assertThat(meant.calls().get(0).header("Authorization")).isEqualTo("Bearer its-own");
    }
  }

  @Test
  void anOrderWhoseAnswerIsLostIsNotGivenTwice() {
    try (Partner server = Partner.start()) {
      server.answer(call -> Answer.hangUp());

      Result result = at(server).run("skip", "abc");

      assertThat(result.exit()).isEqualTo(1);
      assertThat(result.err()).hasLineCount(1).contains("Lost the connection");
      assertThat(server.calls()).hasSize(1);
    }
  }

  @Test
  void someOtherServerAtTheAddressIsNotTakenForAHealthyTriage() {
    try (Partner server = Partner.start()) {
      for (String body : new String[] {"<html>", "{}", ""}) {
        server.answer(call -> Answer.status(200).body(body));

        Result result = at(server).run("status");

        assertThat(result.exit()).isEqualTo(1);
        assertThat(result.err()).hasLineCount(1).contains("not Triage's");
      }
    }
  }
}
