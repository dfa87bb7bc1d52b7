package dev.triage.demo;

import dev.triage.app.RunOptions;
import dev.triage.app.Triage;
import dev.triage.config.Secrets;
import dev.triage.messaging.BrokerException;
import dev.triage.messaging.activemq.ActiveMqBroker;
import dev.triage.routes.FeedOutline;
import dev.triage.routes.Routes;
import dev.triage.util.Clock;
import jakarta.jms.JMSException;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.springframework.jms.JmsException;

/** What a demo adds to a run: a data folder of its own, a sample partner and sample traffic. */
public final class Demo implements AutoCloseable {
  private final SamplePartner partner = new SamplePartner();
  private final Path routes;
  private final Path data;
  private final SampleServer server;

  public Demo(Path routes, Path data) throws IOException {
    this.routes = routes;
    this.data = data;
    this.server = new SampleServer(partner::answer);
    try {
      refuseRealPartners();
      DemoFolder.reset(data);
    } catch (IOException | RuntimeException e) {
      server.close();
      throw e;
    }
  }

  /** Samples get edited into real routes, and the demo's charges must never reach a real bank. */
  private void refuseRealPartners() {
    try (Routes loaded = Routes.load(routes, env(), new Secrets(), Clock.system())) {
      for (FeedOutline feed : loaded.feeds()) {
        for (FeedOutline.Call call : feed.calls()) {
          if (!call.uri().startsWith(server.url() + "/")) {
            throw call.place()
                .error(
                    "this calls "
                        + call.uri()
                        + ", and the demo sends made-up messages. Use `triage run` for your own"
                        + " routes, or name the samples with --routes.");
          }
        }
      }
    }
  }

  /** None of the user's variables, which may name real partners and alert channels. */
  private Map<String, String> env() {
    return Map.of("PARTNER_URL", server.url());
  }

  public RunOptions options(int brokerPort, int stompPort) {
    return new RunOptions(
        routes, data, null, ActiveMqBroker.Access.OPEN, null, brokerPort, stompPort, env());
  }

  /** Plays the scenes, with a pause for reading after each, and says what to try next. */
  public void play(Triage triage, Consumer<String> say, Duration readingTime)
      throws InterruptedException {
    try {
      new Tour(triage, partner, say, readingTime).play();
      say.accept(nextSteps());
    } catch (TimeoutException e) {
      partner.behave();
      say.accept("\n" + e.getMessage() + " Triage and the sample partner run on until Ctrl-C.");
    } catch (BrokerException | JMSException | JmsException e) {
      say.accept("The sample traffic ends here: " + e.getMessage());
    }
  }

  private String nextSteps() {
    return """

        Triage runs on until Ctrl-C, and all partners are well again. In another terminal, try:

          export TRIAGE_DATA='%s'
          ./triage status                          # what waits, and why
          ./triage dlq list                        # the three dead letters; `dlq show ID` opens one
          ./triage resume mailer                   # the receipt goes out, with no second charge
          ./triage dlq replay --reason exhausted   # order-3 ships
          ./triage dlq replay --reason outcome-unknown --confirm-acted   # only the receipt goes out
          ./triage console                         # a link to all this in the browser
          echo '%s' | ./triage send orders -

        Edit a file in %s, and Triage applies the change when you save it.\
        """
        .formatted(data.toString().replace("'", "'\\''"), Tour.order("mine", 2), routes);
  }

  @Override
  public void close() {
    server.close();
  }
}
