package dev.triage.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.deadletter.Origin;
import dev.triage.delivery.threads.ReceiveThrottle;
import dev.triage.delivery.waiting.WaitState;
import dev.triage.messaging.activemq.ActiveMqMessage;
import dev.triage.testing.SuppliedClock;
import java.lang.reflect.Proxy;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.apache.activemq.command.ActiveMQTextMessage;
import org.junit.jupiter.api.Test;

class CrashGuardTest {
  @Test
  void aMessageThatWasInOneCrashWaitsUntilTheNewProcessIsWarm() {
    ByteBuffer file = ByteBuffer.allocate(CrashMarks.SIZE);
    CrashMarks afterKill;
    try (CrashMarks.Scope unused = new CrashMarks(file).working("wasatwork000")) {
      afterKill = new CrashMarks(ByteBuffer.wrap(file.array().clone()));
    }
    AtomicLong millis = new AtomicLong();
    CrashGuard guard = new CrashGuard(afterKill, new SuppliedClock(millis::get));

    assertThat(guard.awaitsWarmUp("bystander000")).isFalse();
    millis.set(4_999);
    assertThat(guard.awaitsWarmUp("wasatwork000")).isTrue();
    millis.set(5_000);
    assertThat(guard.awaitsWarmUp("wasatwork000")).isFalse();
  }

  @Test
  void aMessageIsBlamedOnlyOnceItsRouteHasStarted() throws Exception {
    ByteBuffer file = ByteBuffer.allocate(CrashMarks.SIZE);
    ActiveMQTextMessage text = new ActiveMQTextMessage();
    text.setJMSMessageID("ID:sender-1-1-1:1:1:1:1");
    Origin origin = Origin.of(new ActiveMqMessage(text), "in");
    List<Integer> crashesAfterAKill = new ArrayList<>();
    Runnable kill =
        () ->
            crashesAfterAKill.add(
                new CrashMarks(ByteBuffer.wrap(file.array().clone())).crashesOf(origin.id()));
    RouteRun run =
        new RouteRun(
            new PendingMessage(null, 0, origin, PendingMessage.Past.NONE, new WaitState()),
            routeThatRuns(kill),
            new RouteRun.Services(null, null, null, null, new CrashMarks(file), null),
            new ReceiveThrottle(() -> {}),
            (it, event) -> {});

    run.now(kill);
    run.now(run::startRoute);
    run.now(kill);

    assertThat(crashesAfterAKill).containsExactly(0, 1, 1);
  }

  private static RouteRunner routeThatRuns(Runnable step) {
    return (RouteRunner)
        Proxy.newProxyInstance(
            RouteRunner.class.getClassLoader(),
            new Class<?>[] {RouteRunner.class},
            (runner, method, arguments) -> {
              step.run();
              return null;
            });
  }
}
