package dev.triage.bench;

import dev.triage.testing.ArtemisConsole;
import dev.triage.testing.BrokerProcess;
import dev.triage.testing.Child;
import dev.triage.testing.Queues;
import jakarta.jms.JMSException;
import jakarta.jms.Session;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.apache.activemq.artemis.jms.client.ActiveMQConnectionFactory;

/** The broker of a comparison, in a process of its own, and a client that fills its queues. */
final class BenchBroker implements AutoCloseable {
  enum Kind {
    CLASSIC,
    /** Classic, where each synced write of the broker or of a program takes 2 ms longer. */
    SLOW_DISK,
    ARTEMIS
  }

  final Kind kind;
  final BrokerProcess process;
  final Queues queues;

  /** For every process that writes to the disk. */
  final Map<String, String> environment;

  BenchBroker(Kind kind, Path folder) throws IOException {
    this.kind = kind;
    this.environment =
        kind == Kind.SLOW_DISK ? Map.of("LD_PRELOAD", buildSlowSync(folder)) : Map.of();
    this.process =
        kind == Kind.ARTEMIS ? BrokerProcess.artemis(folder) : BrokerProcess.current(folder);
    process.jvm(List.of("-XX:+UseParallelGC")).environment(environment).start();
    this.queues =
        kind == Kind.ARTEMIS
            ? new Queues(new ActiveMQConnectionFactory(process.url() + "?useEpoll=false"))
            : senderTo(process.url());
  }

  static Queues senderTo(String classicUrl) {
    return new Queues(classicUrl + "?jms.useAsyncSend=true");
  }

  private static String buildSlowSync(Path folder) throws IOException {
    Path source = Files.createDirectories(folder).resolve("slow-sync.c");
    try (InputStream text = BenchBroker.class.getResourceAsStream("/bench/slow-sync.c")) {
      Files.copy(text, source);
    }
    String library = folder.resolve("slow-sync.so").toString();
    List<String> command = List.of("cc", "-shared", "-fPIC", "-o", library, source.toString());
    Child compiler = new Child(command, Map.of(), folder.resolve("cc.log"));
    if (compiler.awaitExit() != 0) {
      throw new IOException(compiler.log());
    }
    return library;
  }

  /** Keeps a queue's messages from its consumers until the result is closed. */
  AutoCloseable withhold(String queue) throws JMSException {
    if (kind != Kind.ARTEMIS) {
      return withhold(queues, queue);
    }
    ArtemisConsole console = new ArtemisConsole(process.url(), null, null);
    console.tell(queue, "pause");
    return () -> console.tell(queue, "resume");
  }

  /** On Classic, an exclusive consumer that asks for nothing keeps the messages from all others. */
  static Session withhold(Queues queues, String queue) throws JMSException {
    Session session = queues.connection().createSession(false, Session.AUTO_ACKNOWLEDGE);
    session.createConsumer(
        session.createQueue(queue + "?consumer.exclusive=true&consumer.prefetchSize=0"));
    return session;
  }

  @Override
  public void close() {
    queues.close();
    process.close();
  }
}
