package dev.triage.crash;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import dev.triage.crash.History.Called;
import dev.triage.crash.History.Incident;
import dev.triage.testing.Queues;
import dev.triage.testing.TriageProcess;
import jakarta.jms.BytesMessage;
import jakarta.jms.JMSException;
import jakarta.jms.MessageProducer;
import jakarta.jms.Session;
import java.io.IOException;
import java.nio.file.Files;
import java.util.HashSet;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.apache.activemq.transport.RequestTimedOutIOException;

/** Injects a fault, requires a sign that it took effect, heals it, and waits for calls to flow. */
final class Faults {
  private static final int KILLED = 137;
  private static final int TAKEOVER_MILLIS = 15_000;

  /** So many messages take several rounds to come back from the wait queues. */
  private static final int PILE = 30;

  private interface Act {
    void run() throws Exception;
  }

  private final Deployment deployment;
  private final Partners partners;
  private final Recorder recorder;
  private final Sender sender;
  private final Webhook webhook;
  private final Aftermath aftermath;
  private final Operator operator;
  private final Random random;
  private final IntSummaryStatistics callsInFlight = new IntSummaryStatistics();
  private int crashes;
  private int edition = 1;
  private int lastReplay;

  Faults(
      Deployment deployment,
      Recorder recorder,
      Sender sender,
      Webhook webhook,
      Aftermath aftermath,
      Operator operator) {
    this.deployment = deployment;
    this.partners = deployment.routes.partners();
    this.recorder = recorder;
    this.sender = sender;
    this.webhook = webhook;
    this.random = new Random(deployment.routes.scenario().seed());
    this.aftermath = aftermath;
    this.operator = operator;
  }

  void inject(Fault fault) throws Exception {
    int any = random.nextInt(deployment.instances.size());
    int i = random.nextBoolean() ? owner() : any;
    Step step = List.of(Step.values()).get(random.nextInt(Step.values().length));
    int millis = 500 + random.nextInt(1500);
    Act act =
        switch (fault) {
          case KILL -> () -> kill(i);
          case QUICK_KILLS -> this::quickKills;
          case TERMINATE -> () -> during(fault, i, null, () -> terminate(i));
          case FREEZE -> () -> during(fault, i, null, () -> shortFreeze(i, millis));
          case LONG_FREEZE -> () -> longFreeze(owner());
          case KILL_AND_FREEZE -> this::killAndFreeze;
          case BROKER_KILL -> () -> during(fault, i, null, this::killBroker);
          case BROKER_CUT -> () -> during(fault, i, null, () -> cutBroker(i));
          case BROKER_FULL -> () -> during(fault, i, null, () -> fillBroker(millis));
          case QUEUE_WITHHELD -> () -> during(fault, i, null, this::withholdOrders);
          case LEDGER_AWAY, LEDGER_FULL -> () -> during(fault, i, null, () -> ailLedger(fault));
          case LEDGER_DELETED -> () -> during(fault, i, null, () -> deleteLedger(false));
          case KILL_AND_LEDGER_DELETED ->
              () ->
                  during(
                      Fault.LEDGER_DELETED,
                      i,
                      null,
                      () -> during(Fault.KILL, i, null, () -> deleteLedger(true)));
          case PARTNER_CUT -> () -> during(fault, i, null, this::cutPartners);
          case PARTNER_DOWN -> () -> during(fault, i, step, () -> down(step, millis));
          case PARTNER_HANGS, PARTNER_DRIPS ->
              () -> during(fault, i, step, () -> stall(step, fault));
          case TOKEN_REVOKED -> () -> revoke(step, () -> {});
          case KILL_WHILE_PAUSED -> () -> revoke(step, () -> killWhilePaused(i, step));
          case EDIT -> () -> during(fault, i, null, () -> edit(i));
          case BROKEN_EDIT -> () -> during(fault, i, null, () -> brokenEdit(i, millis));
          case REPLAY -> () -> replay(i, false);
          case KILL_IN_REPLAY -> () -> replay(i, true);
          case CRASH_IN_MOVE -> () -> crashInMove(step);
          case CRASH_IN_RETURN -> () -> crashInReturn(step);
          case CRASH_IN_DISCARD -> () -> crashInDiscard(millis / 10);
        };
    awaitLoad(10 + random.nextInt(50));
    act.run();
    awaitFlow();
  }

  private void during(Fault fault, int instance, Step step, Act act) throws Exception {
    int from = recorder.now();
    try {
      act.run();
    } finally {
      recorder.happened(new Incident(fault, from, recorder.now(), instance, step));
    }
  }

  private void kill(int i) throws Exception {
    awaitCallInFlight();
    killNow(i);
  }

  private void killNow(int i) throws Exception {
    during(
        Fault.KILL,
        i,
        null,
        () -> {
          assertThat(instance(i).kill()).isEqualTo(KILLED);
          instance(i).start().awaitReady();
        });
  }

  private void quickKills() throws Exception {
    for (int n = 0; n < 3; n++) {
      awaitCall(recorder.now(), "a price", call -> call.step() == Step.PRICE);
      kill(owner());
    }
  }

  private void terminate(int i) {
    awaitCallInFlight();
    assertThat(instance(i).terminate()).isIn(0, 143);
    instance(i).start().awaitReady();
  }

  /** A clean stop, at which the JVM archives its classes for all later starts. */
  void archiveClasses() throws Exception {
    during(
        Fault.TERMINATE,
        0,
        null,
        () -> {
          deployment.useArchive();
          terminate(0);
        });
  }

  private void freeze(int i, int millis) {
    awaitCallInFlight();
    instance(i).freeze();
    Wait.millis(500);
    var used = instance(i).handle().info().totalCpuDuration();
    Wait.millis(millis);
    assertThat(instance(i).handle().info().totalCpuDuration()).as("CPU time").isEqualTo(used);
    instance(i).thaw();
  }

  private void shortFreeze(int i, int millis) {
    freeze(i, millis);
    awaitFlow(); // A call whose time ran out in the freeze may still be sent after it.
  }

  private void longFreeze(int i) throws Exception {
    during(
        Fault.LONG_FREEZE,
        i,
        null,
        () -> {
          int connections = deployment.proxies.get(i).accepted();
          if (deployment.instances.size() == 1) {
            freeze(i, 12_000);
          } else {
            awaitCallInFlight();
            instance(i).freeze();
            awaitTakeover(i);
            // The successor gets ahead, so that what the sleeper still holds is stale.
            Wait.millis(1000);
            instance(i).thaw();
          }
          awaitReconnection(i, connections);
          awaitFlow();
        });
  }

  private void killAndFreeze() throws Exception {
    int first = owner();
    awaitCallInFlight();
    during(
        Fault.KILL,
        first,
        null,
        () -> {
          assertThat(instance(first).kill()).isEqualTo(KILLED);
          awaitTakeover(first);
        });
    longFreeze(owner());
    instance(first).start().awaitReady();
  }

  private void awaitTakeover(int from) {
    int lost = recorder.now();
    Called first =
        awaitCall(lost, "a takeover", call -> call.step() == Step.PRICE && call.instance() != from);
    System.out.printf("  instance %d took over in %d ms%n", first.instance(), first.at() - lost);
    assertThat(first.at() - lost).as("takeover, ms").isLessThan(TAKEOVER_MILLIS);
  }

  private void killBroker() {
    awaitCallInFlight();
    killBrokerNow();
  }

  private void killBrokerNow() {
    assertThat(deployment.broker.kill()).isEqualTo(KILLED);
    deployment.broker.start();
    deployment.instances.forEach(TriageProcess::awaitReady);
  }

  private void cutBroker(int i) {
    awaitCallInFlight();
    cutBrokerNow(i);
    awaitFlow();
  }

  private void cutBrokerNow(int i) {
    int connections = deployment.proxies.get(i).accepted();
    assertThat(deployment.proxies.get(i).cut()).as("connections cut").isPositive();
    awaitReconnection(i, connections);
  }

  private void awaitReconnection(int i, int before) {
    Wait.until("a new connection", () -> deployment.proxies.get(i).accepted() > before);
    instance(i).awaitReady();
  }

  /** An open transaction is the one thing that the broker cannot page out. */
  private void fillBroker(int millis) throws JMSException {
    try (Queues ballast = deployment.queues("?jms.sendTimeout=1500")) {
      Session session = ballast.connection().createSession(true, Session.SESSION_TRANSACTED);
      MessageProducer producer = session.createProducer(session.createQueue("ballast"));
      BytesMessage megabyte = session.createBytesMessage();
      megabyte.writeBytes(new byte[1 << 20]);
      boolean blocked = false;
      for (int sent = 0; sent < 200 && !blocked; sent++) {
        try {
          producer.send(megabyte);
        } catch (JMSException e) {
          // The broker sometimes fails a send that had to wait, instead of letting it time out.
          if (!String.valueOf(e.getMessage()).contains("waiting for space")) {
            assertThat(e).hasCauseInstanceOf(RequestTimedOutIOException.class);
          }
          blocked = true;
        }
      }
      assertThat(blocked).as("the broker stopped a sender").isTrue();
      Wait.millis(millis);
    }
  }

  /** On Classic, an exclusive consumer that asks for nothing keeps the queue from the others. */
  private void withholdOrders() throws JMSException {
    int from = recorder.now();
    String queue = Feed.ORDERS.queue();
    try (Queues other = deployment.queues("")) {
      if (deployment.artemis == null) {
        Session session = other.connection().createSession();
        session.createConsumer(
            session.createQueue(queue + "?consumer.exclusive=true&consumer.prefetchSize=0"));
      } else {
        deployment.artemis.tell(queue, "pause");
      }
      Wait.until(
          "an alert of the stall",
          () ->
              webhook.alerts().stream()
                  .anyMatch(alert -> alert.at() >= from && alert.reason().equals("stalled")));
      Wait.until(
          "a stalled feed on an instance that is not ready",
          () ->
              deployment.instances.stream()
                  .anyMatch(
                      i -> i.feed(queue).path("state").asText().equals("stalled") && !i.ready()));
    }
    if (deployment.artemis != null) {
      deployment.artemis.tell(queue, "resume");
    }
    deployment.instances.forEach(TriageProcess::awaitReady);
  }

  private void ailLedger(Fault fault) throws Exception {
    // Any instance will do. One with no messages says so only in an alert, many seconds later.
    List<TriageProcess> all = deployment.instances;
    int[] logged = all.stream().mapToInt(it -> it.log().length()).toArray();
    try (var unused =
        fault == Fault.LEDGER_AWAY
            ? LedgerFaults.away(deployment)
            : LedgerFaults.full(deployment)) {
      Wait.until(
          "the ledger's failure in the log",
          () ->
              IntStream.range(0, all.size()).anyMatch(i -> logs(all.get(i), logged[i], "ledger")));
      Wait.millis(1000);
    }
    deployment.instances.forEach(TriageProcess::awaitReady);
  }

  private void deleteLedger(boolean killed) throws IOException {
    awaitCallInFlight();
    for (TriageProcess triage : deployment.instances) {
      assertThat(killed ? triage.kill() : triage.terminate())
          .isIn(killed ? List.of(KILLED) : List.of(0, 143));
    }
    LedgerFaults.delete(deployment);
    // Such calls are now made again, and could open a circuit for the hour that they ask for.
    partners.stopPuttingOff();
    TriageProcess first = instance(0);
    int logged = first.log().length();
    first.start().awaitReady();
    Wait.until("the new ledger in the log", () -> logs(first, logged, "another ledger"));
    deployment.instances.stream().skip(1).forEach(triage -> triage.start().awaitReady());
  }

  private void cutPartners() {
    awaitCallInFlight();
    partners.server().restart();
    awaitFlow(); // A request that was read before the cut may be recorded after it.
  }

  private void down(Step step, int millis) {
    partners.ail(step, Fault.PARTNER_DOWN);
    sender.burst();
    Wait.until("an open circuit", someInstanceSays(step, "circuit-open"));
    Wait.millis(millis);
    partners.heal(step);
  }

  private void stall(Step step, Fault ailment) {
    partners.ail(step, ailment);
    awaitCall(
        recorder.now(),
        "a stalled call",
        call -> call.step() == step && call.outcome() == Outcome.UNANSWERED);
    Wait.millis(Partners.TIMEOUT.toMillis());
    partners.heal(step);
  }

  private void revoke(Step step, Act meanwhile) throws Exception {
    during(
        Fault.TOKEN_REVOKED,
        0,
        step,
        () -> {
          int from = recorder.now();
          partners.revokeToken(step);
          Wait.until("a pause", someInstanceSays(step, "paused"));
          Wait.until(
              "an alert of the pause",
              () ->
                  webhook.alerts().stream()
                      .filter(alert -> alert.at() >= from && alert.reason().equals("credential"))
                      .anyMatch(alert -> alert.partner().equals(step.partner())));
          meanwhile.run();
        });
    deployment.writeToken(step);
  }

  private void killWhilePaused(int i, Step paused) throws Exception {
    kill(i);
    awaitCall(recorder.now(), "another partner's call", call -> call.step() != paused);
    Wait.millis(1000);
  }

  private void edit(int i) {
    int next = ++edition;
    if (next % 2 == 0) {
      instance(i).write("triage.yaml", deployment.routes.policy(next));
    }
    instance(i).write("feeds.camel.yaml", deployment.routes.camel(i, next));
    Wait.until("the edited routes", () -> partners.edition(i) == next);
  }

  private void brokenEdit(int i, int draw) throws Exception {
    String file = draw % 3 == 0 ? "triage.yaml" : "feeds.camel.yaml";
    String good = Files.readString(instance(i).routes().resolve(file));
    String broken =
        switch (draw % 3) {
          case 0 -> good.replace("attempts:", "atempts:");
          case 1 -> good.substring(0, good.lastIndexOf('}'));
          default -> good + "        - to: seda:later\n";
        };
    int logged = instance(i).log().length();
    instance(i).write(file, broken);
    Wait.until("the refusal in the log", () -> logs(instance(i), logged, file));
    awaitFlow();
    int refused = instance(i).log().length();
    instance(i).write(file, good);
    Wait.until(
        "the mended routes",
        () -> instance(i).log().indexOf("The edited routes are running.", refused) >= 0);
  }

  private void replay(int i, boolean killed) throws Exception {
    Predicate<Called> rejection = c -> c.outcome() == Outcome.REJECTED && c.step() != Step.PRICE;
    sendUntil("rejections", () -> recorder.since(lastReplay, rejection).size() >= 4);
    List<Integer> ids = recorder.since(lastReplay, rejection).stream().map(Called::id).toList();
    partners.mendBelow(sender.nextId());
    lastReplay = recorder.now();
    String line = "dlq replay --reason rejected --yes" + (killed ? " --rate 2/s" : "");
    during(
        Fault.REPLAY,
        i,
        null,
        () -> {
          var command = CompletableFuture.supplyAsync(() -> instance(i).cli(line.split(" ")));
          if (!killed) {
            // Its exit status is 1 whenever some fail again, as some here do.
            assertThat(command.join().out()).as("%s", command.join()).contains("Replayed");
          }
          awaitCall(
              lastReplay,
              "a replayed message",
              call -> call.outcome() == Outcome.ACCEPTED && ids.contains(call.id()));
          if (killed) {
            kill(i);
            command.join();
          }
        });
  }

  private void crashInMove(Step step) throws Exception {
    revoke(
        step,
        () -> {
          crash(pileUp(step, 1));
          lookAtWaitQueues(step.feed());
        });
  }

  private void crashInReturn(Step step) throws Exception {
    AtomicInteger mover = new AtomicInteger();
    Set<Integer> waiting = new HashSet<>();
    revoke(
        step,
        () -> {
          // The status also counts uncommitted moves, and older messages that will not come back.
          int first = sender.nextId();
          mover.set(pileUp(step, PILE));
          sender.pileUp(step.feed());
          Wait.until(
              "their copies",
              () -> {
                lookAtWaitQueues(step.feed()).stream()
                    .filter(id -> id >= first)
                    .forEach(waiting::add);
                return waiting.size() >= PILE / 2;
              });
          sender.pileUp(null);
        });
    int from = recorder.now();
    int returned = 1 + random.nextInt(PILE / 4);
    Wait.closely(
        "messages from the wait queues",
        () -> recorder.since(from, call -> waiting.contains(call.id())).size() >= returned);
    crash(mover.get());
  }

  /** Fills a feed until so many more wait on its wait queues. Returns who moved them. */
  private int pileUp(Step paused, int count) {
    int[] all = IntStream.range(0, deployment.instances.size()).toArray();
    int before = IntStream.of(all).map(i -> moved(i, paused)).sum();
    AtomicInteger mover = new AtomicInteger();
    sender.pileUp(paused.feed());
    Wait.until(
        "a move to the wait queues",
        () ->
            IntStream.of(all)
                .anyMatch(i -> moved(mover.updateAndGet(it -> i), paused) >= before + count));
    sender.pileUp(null);
    return mover.get();
  }

  private int moved(int i, Step step) {
    int messages = 0;
    for (JsonNode group :
        instance(i).feed(step.feed().queue(), "?search=" + step.partner()).path("moved")) {
      messages += group.path("messages").asInt();
    }
    return messages;
  }

  private List<Integer> lookAtWaitQueues(Feed feed) throws JMSException {
    List<Integer> ids = aftermath.waiting(feed);
    ids.forEach(recorder::sawOnWaitQueue);
    return ids;
  }

  private void crashInDiscard(int millis) throws Exception {
    if (deployment.routes.scenario().has(Feature.WAIT_QUEUES)) {
      lookAtWaitQueues(Feed.PRICES);
    }
    sendUntil("holders to discard", () -> operator.beginDiscard(ownerOfPrices()));
    sender.burst();
    Wait.millis(millis - 50);
    awaitCallInFlight();
    crash(owner());
  }

  /** Takes turns at the faults that end an instance's work on its queues. */
  private void crash(int i) throws Exception {
    switch (deployment.broker == null ? 0 : crashes++ % 4) {
      case 1 -> during(Fault.BROKER_CUT, i, null, () -> cutBrokerNow(i));
      case 3 -> during(Fault.BROKER_KILL, i, null, this::killBrokerNow);
      default -> killNow(i);
    }
  }

  /** For what only a share of the messages brings about. */
  private void sendUntil(String what, Callable<Boolean> condition) {
    Wait.until(
        what,
        () -> {
          boolean met = condition.call();
          if (!met) {
            sender.burst();
          }
          return met;
        });
  }

  private Callable<Boolean> someInstanceSays(Step step, String state) {
    return () ->
        deployment.instances.stream()
            .anyMatch(i -> i.partner(step.partner()).path("state").asText().equals(state));
  }

  private static boolean logs(TriageProcess triage, int offset, String word) {
    return triage
        .log()
        .substring(offset)
        .lines()
        .filter(line -> line.contains("WARN") || line.contains("ERROR"))
        .anyMatch(line -> line.toLowerCase(Locale.ROOT).contains(word));
  }

  /** A fault begins at some point in a burst of messages. */
  private void awaitLoad(int calls) {
    int from = recorder.now();
    sender.burst();
    Wait.closely("a burst of calls", () -> recorder.since(from, call -> true).size() >= calls);
  }

  private void awaitCallInFlight() {
    Wait.closely(
        "a call in flight",
        () -> {
          int calls = partners.server().atOnce();
          if (calls > 0) {
            callsInFlight.accept(calls);
          }
          return calls > 0;
        });
  }

  String loadAtStrikes() {
    return "%d kills, stops, freezes and cuts waited for a call in flight, and met %.1f on average"
        .formatted(callsInFlight.getCount(), callsInFlight.getAverage());
  }

  void awaitFlow() {
    int from = recorder.now();
    for (Step step : Step.values()) {
      awaitCall(from, "a " + step, c -> c.step() == step && c.outcome() == Outcome.ACCEPTED);
    }
  }

  private Called awaitCall(int from, String what, Predicate<Called> kind) {
    Wait.until(what, () -> !recorder.since(from, kind).isEmpty());
    return recorder.since(from, kind).get(0);
  }

  /** The instance that last sent a price. */
  private int owner() {
    return recorder.lastToSendAPrice();
  }

  TriageProcess ownerOfPrices() {
    return instance(owner());
  }

  private TriageProcess instance(int i) {
    return deployment.instances.get(i);
  }
}
