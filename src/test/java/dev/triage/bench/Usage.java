package dev.triage.bench;

import dev.triage.testing.Child;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** What a process has used. */
final class Usage {
  private Usage() {}

  static double cpuMicros(ProcessHandle process) {
    return process.info().totalCpuDuration().orElseThrow().toNanos() / 1e3;
  }

  /** The most that was ever resident. Only Linux says; elsewhere it is not a number. */
  static double peakMegabytes(ProcessHandle process) throws IOException {
    Path status = Path.of("/proc", String.valueOf(process.pid()), "status");
    if (!Files.exists(status)) {
      return Double.NaN;
    }
    String line =
        Files.readAllLines(status).stream()
            .filter(l -> l.startsWith("VmHWM"))
            .findAny()
            .orElseThrow();
    return Long.parseLong(line.replaceAll("\\D", "")) / 1024.0;
  }

  /** Only Linux says; elsewhere it is not a number. */
  static double sockets(ProcessHandle process) throws IOException {
    Path descriptors = Path.of("/proc", String.valueOf(process.pid()), "fd");
    if (!Files.exists(descriptors)) {
      return Double.NaN;
    }
    try (Stream<Path> open = Files.list(descriptors)) {
      return (double) open.filter(Usage::isSocket).count();
    }
  }

  private static boolean isSocket(Path descriptor) {
    try {
      return Files.readSymbolicLink(descriptor).toString().startsWith("socket:");
    } catch (IOException closedMeanwhile) {
      return false;
    }
  }

  /** The heap that is left after a full collection. */
  static double liveMegabytes(ProcessHandle process, Path scratch) throws IOException {
    String jcmd = Path.of(System.getProperty("java.home"), "bin", "jcmd").toString();
    Path out = Files.createTempFile(scratch, "histogram", ".txt");
    new Child(List.of(jcmd, String.valueOf(process.pid()), "GC.class_histogram"), Map.of(), out)
        .awaitExit();
    List<String> lines = Files.readAllLines(out);
    return Long.parseLong(lines.get(lines.size() - 1).replaceAll(".*\\s", "")) / 1048576.0;
  }
}
