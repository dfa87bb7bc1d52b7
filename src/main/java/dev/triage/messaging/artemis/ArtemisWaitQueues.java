package dev.triage.messaging.artemis;

import static java.util.stream.Collectors.joining;

import dev.triage.messaging.BrokerException;
import dev.triage.messaging.WaitQueues;
import dev.triage.messaging.artemis.ArtemisMessage.Headers;
import dev.triage.util.Clock;
import dev.triage.util.Json;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.apache.activemq.artemis.api.core.ActiveMQException;
import org.apache.activemq.artemis.api.core.ActiveMQSecurityException;
import org.apache.activemq.artemis.api.core.client.ClientConsumer;

/**
 * Wait queues on Artemis. Core has no way to ask for some number of messages, so a request is
 * answered from a small window that the broker keeps full. The index is only browsed, since a
 * consumer that kept its records would use up their deliveries.
 */
final class ArtemisWaitQueues implements WaitQueues {
  // The properties of a copy and of a record are stored.
  private static final String LABEL = "triageWait";
  private static final String HEADERS = "triageWaitHeaders";
  private static final String NUMBER = "triageWaitRecord";

  private static final int WINDOW = 128 << 10;

  /** After so long without a message, the broker is asked whether it has one. */
  private static final long PATIENCE = TimeUnit.MILLISECONDS.toNanos(50);

  private static final class Reader {
    final ClientConsumer consumer;
    int asked;
    long deadline;

    Reader(ClientConsumer consumer) {
      this.consumer = consumer;
    }
  }

  private final CoreSession session;
  private final String feedQueue;
  private final String index;
  private final Inbox inbox;
  private final Committer committer;
  private final Clock clock;
  private final Map<Integer, Reader> readers = new HashMap<>();

  ArtemisWaitQueues(
      CoreSession session, String feedQueue, Inbox inbox, Committer committer, Clock clock) {
    this.session = session;
    this.feedQueue = feedQueue;
    this.index = WaitQueues.indexOf(feedQueue);
    this.inbox = inbox;
    this.committer = committer;
    this.clock = clock;
  }

  @Override
  public List<IndexRecord> readIndex() throws BrokerException {
    try {
      List<IndexRecord> records = new ArrayList<>();
      for (ArtemisMessage message : session.browse(index)) {
        if (message.properties().get(NUMBER) instanceof String number
            && message.body() instanceof byte[] bytes) {
          records.add(new IndexRecord(Long.parseLong(number), bytes));
        }
      }
      return records;
    } catch (ActiveMQException e) {
      throw e instanceof ActiveMQSecurityException
          ? new ForbiddenException(e)
          : new BrokerException(e);
    }
  }

  @Override
  public void write(List<Move> moves, List<IndexRecord> records) {
    List<Move> ownMoves = List.copyOf(moves);
    List<IndexRecord> ownRecords = List.copyOf(records);
    committer.add(
        () -> send(ownMoves, ownRecords),
        moves.size() + records.size(),
        moves.stream().mapToLong(it -> it.message() == null ? 0 : it.message().size()).sum());
  }

  private void send(List<Move> moves, List<IndexRecord> records) throws ActiveMQException {
    for (Move move : moves) {
      ArtemisMessage copy = ArtemisMessage.of(CoreBody.EMPTY, Map.of(LABEL, move.label()));
      if (move.message() instanceof ArtemisMessage message) {
        String headers = Json.write(message.head());
        copy = message.withProperties(Set.of(), Map.of(LABEL, move.label(), HEADERS, headers));
        inbox.acknowledge(message.receipt());
      }
      session.send(WaitQueues.nameOf(feedQueue, move.queue()), copy, true, clock);
    }
    for (IndexRecord record : records) {
      Map<String, Object> number = Map.of(NUMBER, Long.toString(record.number()));
      session.send(index, ArtemisMessage.of(CoreBody.of(record.bytes()), number), true, clock);
    }
  }

  @Override
  public void removeRecords(Collection<Long> numbers) {
    int count = numbers.size();
    String selector =
        numbers.stream().map(String::valueOf).collect(joining("','", NUMBER + " IN ('", "')"));
    if (count > 0) {
      committer.add(
          () -> {
            session.commit(); // Some of them may only just have been written.
            session.removeAndCommit(index, selector, count);
          },
          0,
          0);
    }
  }

  @Override
  public int uncommitted() {
    return committer.uncommittedSends();
  }

  @Override
  public void request(int queue, int count) throws BrokerException {
    Reader reader = readers.get(queue);
    if (reader == null) {
      String name = WaitQueues.nameOf(feedQueue, queue);
      reader = new Reader(CoreSession.from(() -> session.consume(name, null, WINDOW, false)));
      readers.put(queue, reader);
    }
    reader.asked += count;
    reader.deadline = clock.nanos() + PATIENCE;
  }

  @Override
  public List<Arrival> poll() throws BrokerException {
    List<Arrival> arrivals = new ArrayList<>();
    try {
      for (Map.Entry<Integer, Reader> each : readers.entrySet()) {
        answer(each.getKey(), each.getValue(), arrivals);
      }
    } catch (ActiveMQException e) {
      throw new BrokerException(e);
    }
    return arrivals;
  }

  private void answer(int queue, Reader reader, List<Arrival> arrivals) throws ActiveMQException {
    for (; reader.asked > 0 && !committer.isBehind(); reader.asked--) {
      // With a wait, the client prompts the broker, which then says if it has nothing.
      boolean overdue = reader.deadline - clock.nanos() < 0;
      ArtemisMessage copy = inbox.next(reader.consumer, overdue ? 1 : 0);
      if (copy != null) {
        arrivals.add(arrivalOf(queue, copy));
        reader.deadline = clock.nanos() + PATIENCE;
      } else {
        for (; overdue && reader.asked > 0; reader.asked--) {
          arrivals.add(new Arrival(queue, null, null, false, 0));
        }
        return;
      }
    }
  }

  private Arrival arrivalOf(int queue, ArtemisMessage copy) {
    String label = Objects.toString(copy.properties().get(LABEL), null);
    ArtemisMessage message = copy;
    if (label != null && copy.properties().get(HEADERS) instanceof String stored) {
      Headers head = Json.read(stored, Headers.class);
      message =
          inbox.placed(
              copy.withProperties(Set.of(LABEL, HEADERS), Map.of()),
              copy.redelivered() ? head.asRedelivered() : head);
    } else if (label != null) {
      committer.add(() -> inbox.acknowledge(copy.receipt()), 0, 0);
      message = null;
    }
    return new Arrival(queue, message, label, copy.redelivered(), copy.receivedAt());
  }
}
