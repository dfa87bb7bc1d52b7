package dev.triage.testing;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.triage.cli.Main;
import dev.triage.cli.support.Terminal;
import dev.triage.testing.TriageProcess.Result;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.util.Map;

/** Runs commands in this process, with the given variables and no others. */
public record Shell(Map<String, String> env) {
  public Result run(String... arguments) {
    return pipe(new byte[0], arguments);
  }

  public Result pipe(String input, String... arguments) {
    return pipe(input.getBytes(UTF_8), arguments);
  }

  public Result pipe(byte[] input, String... arguments) {
    ByteArrayOutputStream out = new ByteArrayOutputStream();
    ByteArrayOutputStream err = new ByteArrayOutputStream();
    int exit =
        Main.run(new Terminal(env, new ByteArrayInputStream(input), out, err, false), arguments);
    return new Result(exit, out.toString(UTF_8), err.toString(UTF_8));
  }
}
