package dev.triage.cli.support;

import com.fasterxml.jackson.databind.JsonNode;
import dev.triage.console.access.NamedTokens;
import java.io.IOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** A command that talks to a running instance. */
public abstract class ClientCommand extends Subcommand {
  @Option(names = "--json", order = 1, description = "Print JSON.")
  protected boolean json;

  @Option(
      names = "--data",
      order = 2,
      paramLabel = "DIR",
      description = "The running instance's data folder. Default: TRIAGE_DATA, else data.")
  Path data = Path.of("data");

  @Option(
      names = "--url",
      order = 2,
      paramLabel = "URL",
      description = "Its address instead, with the token in TRIAGE_TOKEN. Default: TRIAGE_URL.")
  @Nullable String url;

  /** Prints a result whole under --json, and else as this sentence. */
  protected void print(JsonNode result, String sentence) {
    if (json) {
      terminal.json(result);
    } else {
      terminal.line(sentence);
    }
  }

  /** Connects to nothing yet. */
  protected Api api() {
    String token = terminal.env("TRIAGE_TOKEN");
    String who =
        Objects.requireNonNullElse(terminal.env("SUDO_USER"), System.getProperty("user.name"));
    if (url == null || (typed("--data") && !typed("--url"))) {
      String address = read("url");
      // The folder's own token wins: TRIAGE_TOKEN may be meant for the instance at TRIAGE_URL.
      // With no such address, a named token is meant for this one, and must limit the command.
      boolean named = url == null && token != null && NamedTokens.isNamed(token);
      boolean stored = token == null || (!named && Files.exists(data.resolve("token")));
      return new Api(address, stored ? read("token") : Objects.requireNonNull(token), who);
    }
    if (token == null && !typed("--data")) {
      throw CommandException.usage(
          "--url needs the token in TRIAGE_TOKEN. Use a named token, or the one in the file `token`"
              + " in the instance's data folder.");
    }
    return new Api(url, token == null ? read("token") : token, who);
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
