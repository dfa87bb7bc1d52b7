package dev.triage.cli.support;

import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.Spec;

/** A {@code @Mixin} for commands that talk to a running instance. */
public final class Instance {
  @Spec(Spec.Target.MIXEE)
  CommandSpec spec;

  @Option(
      names = "--data",
      paramLabel = "DIR",
      description = "The running instance's data folder. Default: TRIAGE_DATA, else data.")
  Path data = Path.of("data");

  @Option(
      names = "--url",
      paramLabel = "URL",
      description = "Its address instead, with the token in TRIAGE_TOKEN. Default: TRIAGE_URL.")
  @Nullable String url;

  public Terminal terminal() {
    return Terminal.of(spec);
  }

  /** Connects to nothing yet. */
  public Api api() {
    String token = terminal().env("TRIAGE_TOKEN");
    String who =
        Objects.requireNonNullElse(terminal().env("SUDO_USER"), System.getProperty("user.name"));
    if (url == null || (typed("--data") && !typed("--url"))) {
      String address = read("url");
      // The folder's own token wins: TRIAGE_TOKEN may be meant for the instance at TRIAGE_URL.
      boolean stored = token == null || Files.exists(data.resolve("token"));
      return new Api(address, stored ? read("token") : Objects.requireNonNull(token), who);
    }
    if (token == null && !typed("--data")) {
      throw CommandException.usage(
          "--url needs the token in TRIAGE_TOKEN. It is in the file `token` in the instance's data"
              + " folder.");
    }
    return new Api(url, token == null ? read("token") : token, who);
  }

  private boolean typed(String option) {
    ParseResult parsed = spec.commandLine().getParseResult();
    return parsed != null && parsed.hasMatchedOption(option);
  }

  private String read(String name) {
    Path file = data.resolve(name);
    try {
      return Files.readString(file).strip();
    } catch (NoSuchFileException e) {
      throw CommandException.failed(
          name.equals("token")
              ? "There is no " + file + ". Set TRIAGE_TOKEN to the value that the instance has."
              : "No Triage is running with the data folder "
                  + data.toAbsolutePath()
                  + ". Start one with `triage run`, or name another with --data or --url.");
    } catch (AccessDeniedException e) {
      throw CommandException.failed(
          "No permission to read " + file + ". Run this as the user that runs Triage.");
    } catch (IOException e) {
      throw CommandException.failed("Cannot read " + file + ": " + e.getMessage());
    }
  }
}
