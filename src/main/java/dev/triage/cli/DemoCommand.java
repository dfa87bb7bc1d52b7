package dev.triage.cli;

import dev.triage.app.Closer;
import dev.triage.app.Logging;
import dev.triage.app.Triage;
import dev.triage.config.Secrets;
import dev.triage.console.ConsoleServer;
import dev.triage.demo.Demo;
import dev.triage.util.Threads;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import picocli.CommandLine.Command;

@Command(
    name = "demo",
    description = "Run the sample routes against a sample partner that fails in every way.",
    footer = {
      "",
      "The default routes are the samples beside the launcher. Each option is also a variable,",
      "such as TRIAGE_LISTEN. Each demo starts its data folder afresh."
    })
final class DemoCommand extends ServerCommand {

  // Any free ports, not 61616, where real senders would hand their messages to the sample partner.
  DemoCommand() {
    data = Path.of("data", "demo");
    // The launcher says where it is, so that the demo runs from any folder.
    Path samples = Path.of(System.getProperty("triage.home", "")).resolve(folder);
    folder = samples.equals(folder.toAbsolutePath()) ? folder : samples;
  }

  @Override
  protected void run() throws IOException, InterruptedException {
    Secrets secrets = new Secrets();
    Logging.setUp(false, secrets);
    try (Closer running = new Closer()) {
      ConsoleServer server = running.add(bind());
      Demo demo = running.add(new Demo(folder, data));

      Triage triage = running.add(Triage.start(demo.options(brokerPort, stompPort), secrets));
      server.serve(triage, data, false, token());
      Thread tour = Threads.daemon("triage-demo").newThread(() -> play(demo, triage));
      tour.start();
      running.add(tour::interrupt);
      untilStopped(running);
    }
  }

  private void play(Demo demo, Triage triage) {
    try {
      demo.play(triage, terminal::block, Duration.ofSeconds(terminal.interactive() ? 2 : 0));
    } catch (InterruptedException stopped) {
      Thread.currentThread().interrupt();
    }
  }
}
