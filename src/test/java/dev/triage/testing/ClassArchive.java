package dev.triage.testing;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.util.FileSystemUtils;

/**
 * A class-data sharing archive of the packaged jar, which halves the work of a start. It is used
 * only where {@code triage.classArchive} names its folder, so benchmarks start as users do.
 */
public final class ClassArchive {
  private static final String FOLDER = System.getProperty("triage.classArchive");

  private ClassArchive() {}

  /** An archive builds on the JDK's own, which not every JDK has. */
  public static boolean isPossible() {
    return System.getProperty("java.vm.info").contains("sharing");
  }

  public static boolean isInUse() {
    return FOLDER != null && isPossible();
  }

  /** The JVM options that use it. The first test to ask makes it, and other JVMs wait for that. */
  static synchronized List<String> options(Path jar) {
    if (!isInUse()) {
      return List.of();
    }
    try {
      Path folder = Files.createDirectories(Path.of(FOLDER).toAbsolutePath());
      Path archive = folder.resolve("triage.jsa");
      try (FileChannel lock = FileChannel.open(folder.resolve("lock"), CREATE, WRITE)) {
        lock.lock();
        if (archive.toFile().lastModified() < jar.toFile().lastModified()) {
          make(archive, folder.resolve("run"));
        }
      }
      return List.of("-XX:SharedArchiveFile=" + archive);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** The JVM archives the classes that it has loaded, here for a delivery and a dead letter. */
  private static void make(Path archive, Path folder) throws IOException {
    FileSystemUtils.deleteRecursively(folder);
    Path draft = folder.resolve("draft.jsa");
    Stream<String> recording = Stream.of("-XX:ArchiveClassesAtExit=" + draft, "-Xlog:cds=error");
    try (Partner partner = Partner.start();
        TriageProcess triage = new TriageProcess(folder);
        Queues queues = new Queues(triage.brokerUrl())) {
      partner.answer(call -> Answer.status(Integer.parseInt(call.body())));
      triage
          .write("triage.yaml", "partners: { p: { url: '%s' } }".formatted(partner.url()))
          .write("in.camel.yaml", Rig.route("jms:queue:in", "- to: " + partner.url()))
          .jvm(Stream.concat(Child.SHORT_LIVED.stream(), recording).toList())
          .launch(List.of())
          .awaitReady();
      queues.send("in", "200");
      queues.send("in", "400");
      Rig.until("a dead letter", () -> triage.feed("in").path("deadLettered").asInt() == 1);
      triage.terminate();
    }
    Files.move(draft, archive, ATOMIC_MOVE);
  }
}
