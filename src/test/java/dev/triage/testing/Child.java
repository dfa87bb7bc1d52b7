package dev.triage.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** A process that a test started, with its output appended to a file. It ends with this JVM. */
public final class Child implements AutoCloseable {
  /** For JVMs that live for seconds: they start faster and leave the cores to others. */
  public static final List<String> SHORT_LIVED =
      List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC");

  private static final Duration PATIENCE = Duration.ofSeconds(90);
  private static final Set<Process> RUNNING = ConcurrentHashMap.newKeySet();
  private static final Set<DatagramSocket> RESERVED_PORTS = ConcurrentHashMap.newKeySet();

  static {
    Runtime.getRuntime()
        .addShutdownHook(new Thread(() -> RUNNING.forEach(Process::destroyForcibly)));
  }

  private final Process process;
  private final Path log;

  public Child(List<String> command, Map<String, String> environment, Path log) {
    this(appendingTo(log, builder(command, environment, log.getParent())), log);
  }

  Child(ProcessBuilder builder, Path log) {
    this.log = log;
    try {
      Files.createDirectories(log.getParent());
      process = builder.start();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    RUNNING.add(process);
  }

  static ProcessBuilder builder(List<String> command, Map<String, String> environment, Path in) {
    ProcessBuilder builder = new ProcessBuilder(command).directory(in.toFile());
    builder.environment().keySet().removeIf(name -> name.startsWith("TRIAGE_"));
    builder.environment().remove("JAVA_TOOL_OPTIONS");
    builder.environment().putAll(environment);
    return builder;
  }

  private static ProcessBuilder appendingTo(Path log, ProcessBuilder builder) {
    return builder
        .redirectErrorStream(true)
        .redirectOutput(ProcessBuilder.Redirect.appendTo(log.toFile()));
  }

  public static List<String> java(List<String> options, String... arguments) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(options);
    command.addAll(List.of(arguments));
    return command;
  }

  /** The command that runs a class from the test class path. */
  public static List<String> java(List<String> options, Class<?> main, String... arguments) {
    List<String> command =
        java(options, "-cp", System.getProperty("java.class.path"), main.getName());
    command.addAll(List.of(arguments));
    return command;
  }

  /**
   * For a server that must come back on the same port, or must stay away. The port is below those
   * that the system hands out, and this JVM holds the UDP port of the same number until it ends, so
   * that tests in other JVMs pass it over.
   */
  public static int freePort() {
    InetAddress loopback = InetAddress.getLoopbackAddress();
    for (int tries = 1; ; tries++) {
      int port = ThreadLocalRandom.current().nextInt(20_000, 32_000);
      try {
        RESERVED_PORTS.add(new DatagramSocket(port, loopback));
        new ServerSocket(port, 1, loopback).close();
        return port;
      } catch (IOException taken) {
        if (tries == 100) {
          throw new UncheckedIOException(taken);
        }
      }
    }
  }

  public static boolean listening(int port) {
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), port)) {
      return socket.isConnected();
    } catch (IOException e) {
      return false;
    }
  }

  /** Fails with the end of the log if the process exits first or takes too long. */
  public void await(String what, BooleanSupplier condition) {
    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (!condition.getAsBoolean()) {
      if (exitsWithin(Duration.ofMillis(20)) || System.nanoTime() > deadline) {
        String why = alive() ? "Timed out" : "Exit " + process.exitValue();
        throw new AssertionError(why + " while waiting for " + what + ":\n" + tail());
      }
    }
  }

  public int awaitExit() {
    return awaitExit(PATIENCE);
  }

  public int awaitExit(Duration patience) {
    if (!exitsWithin(patience)) {
      process.destroyForcibly();
      throw new AssertionError("Still running after " + patience + ":\n" + tail());
    }
    RUNNING.remove(process);
    return process.exitValue();
  }

  private boolean exitsWithin(Duration time) {
    try {
      return process.waitFor(time.toMillis(), TimeUnit.MILLISECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new IllegalStateException(e);
    }
  }

  /** SIGTERM. Returns the exit status. */
  public int terminate() {
    process.destroy();
    return awaitExit();
  }

  /** SIGKILL. Returns the exit status, which is 137 if it was still running. */
  public int kill() {
    process.destroyForcibly();
    return awaitExit();
  }

  public void signal(String name) {
    List<String> kill = List.of("sh", "-c", "kill -" + name + " " + process.pid());
    if (new Child(kill, Map.of(), log).awaitExit() != 0) {
      throw new AssertionError("Could not send SIG" + name + ":\n" + tail());
    }
  }

  public boolean alive() {
    return process.isAlive();
  }

  public ProcessHandle handle() {
    return process.toHandle();
  }

  static String read(Path file) {
    try {
      return Files.exists(file) ? new String(Files.readAllBytes(file), UTF_8) : "";
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public String log() {
    return read(log);
  }

  private String tail() {
    String all = read(log);
    return all.substring(Math.max(0, all.length() - 6000));
  }

  @Override
  public void close() {
    kill();
  }
}
