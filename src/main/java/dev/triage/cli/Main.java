package dev.triage.cli;

import dev.triage.cli.dlq.DlqCommand;
import dev.triage.cli.support.CommandException;
import dev.triage.cli.support.Terminal;
import dev.triage.config.ConfigException;
import dev.triage.config.Secrets;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** Picks the command, and turns whatever ends it into one line and an exit status. */
public final class Main {
  /** The options that say where things are. Only run and demo take others from variables too. */
  private static final Set<String> PLACES = Set.of("--data", "--url", "--routes");

  private Main() {}

  /** In the order of --help. Lambdas, since a constructor reference would load its class now. */
  private static Map<String, Supplier<Object>> commands() {
    Map<String, Supplier<Object>> all = new LinkedHashMap<>();
    all.put("run", () -> new RunCommand());
    all.put("demo", () -> new DemoCommand());

    all.put("init", () -> new InitCommand());
    all.put("check", () -> new CheckCommand());
    all.put("try", () -> new TryCommand());
    all.put("explain", () -> new ExplainCommand());
    all.put("alert", () -> new AlertCommand());
    all.put("contract", () -> new ContractCommand());
    all.put("lab", () -> new LabCommand());

    all.put("send", () -> new SendCommand());
    all.put("status", () -> new StatusCommand());
    all.put("history", () -> new HistoryCommand());
    all.put("pause", () -> new ActCommand.Pause());
    all.put("resume", () -> new ActCommand.Resume());
    all.put("skip", () -> new ActCommand.Skip());
    all.put("unsubscribe", () -> new ActCommand.Unsubscribe());
    all.put("console", () -> new ConsoleCommand());
    all.put("token", () -> new TokenCommand());

    all.put("dlq", () -> new DlqCommand());
    all.put("audit", () -> new AuditCommand());

    all.put("completion", () -> new CompletionCommand());
    return all;
  }

  public static void main(String[] args) {
    System.exit(run(Terminal.system(), args));
  }

  /** Returns 0 when done, 1 when it failed, and 2 for wrong usage or configuration. */
  public static int run(Terminal terminal, String... args) {
    try {
      for (String arg : args) {
        if (arg.indexOf('\uFFFD') >= 0) {
          throw CommandException.usage(
              "An argument has characters that this locale cannot read. Set LC_ALL=C.UTF-8.");
        }
      }
      return parser(terminal, args.length == 0 ? "" : args[0]).execute(args);
    } catch (CommandException e) {
      return report(terminal, e);
    } finally {
      terminal.out().flush();
    }
  }

  /** Knows only the chosen command if there is one, since reading each takes tens of ms. */
  static CommandLine parser(Terminal terminal, String chosen) {
    CommandSpec root = CommandSpec.wrapWithoutInspection(terminal).name("triage");
    root.usageMessage()
        .synopsisSubcommandLabel("COMMAND")
        .description(
            "Delivers ActiveMQ messages through Camel routes, and classifies each failure before"
                + " it retries, dead-letters or pauses.")
        .footer(
            "",
            "New here? Try `triage demo`. `triage COMMAND --help` explains a command.",
            "Exit status: 0 done, 1 failed, 2 wrong usage or configuration.");
    root.version(
        "Triage "
            + Objects.requireNonNullElse(
                Main.class.getPackage().getImplementationVersion(), "(not packaged)"));
    root.addOption(
        OptionSpec.builder("-V", "--version")
            .versionHelp(true)
            .description("Print the version.")
            .build());
    CommandLine parser = new CommandLine(root);
    Map<String, Supplier<Object>> commands = commands();
    if (commands.containsKey(chosen)) {
      commands.keySet().retainAll(Set.of(chosen));
    }
    commands.forEach((name, command) -> parser.addSubcommand(name, command.get()));
    addHelp(parser);
    return parser
        .setOut(terminal.out())
        .setErr(terminal.err())
        .setExpandAtFiles(false)
        .setCaseInsensitiveEnumValuesAllowed(true)
        .setUsageHelpWidth(100)
        .setUsageHelpLongOptionsMaxWidth(28)
        .setDefaultValueProvider(option -> fromVariable(terminal, option))
        .setParameterExceptionHandler((e, args) -> reportUsage(terminal, e))
        .setExecutionExceptionHandler((e, command, parsed) -> report(terminal, e));
  }

  private static void addHelp(CommandLine command) {
    CommandSpec spec = command.getCommandSpec();
    if (spec.findOption("--help") == null) {
      spec.addOption(
          OptionSpec.builder("-h", "--help")
              .usageHelp(true)
              .order(9)
              .description("Show this.")
              .build());
    }
    spec.usageMessage().sortOptions(false).abbreviateSynopsis(true);
    command.getSubcommands().values().forEach(Main::addHelp);
  }

  /** A TRIAGE_ALL or TRIAGE_YES left in a shell must never widen or confirm a discard. */
  private static @Nullable String fromVariable(Terminal terminal, ArgSpec arg) {
    if (!(arg instanceof OptionSpec option) || option.usageHelp()) {
      return null;
    }
    String name = option.longestName();
    if (!PLACES.contains(name) && !Set.of("run", "demo").contains(option.command().name())) {
      return null;
    }
    String value =
        terminal.env("TRIAGE" + name.substring(1).replace('-', '_').toUpperCase(Locale.ROOT));
    // picocli would expand ${...} in a default value, and a password in a URL may hold that.
    return value == null ? null : value.replace("${", "$${");
  }

  private static int reportUsage(Terminal terminal, ParameterException e) {
    CommandLine command = e.getCommandLine();
    if (e.getMessage() != null && e.getMessage().startsWith("Missing required subcommand")) {
      command.usage(terminal.err());
      return 2;
    }
    String problem = String.valueOf(e.getMessage());
    if (e instanceof UnmatchedArgumentException unmatched) {
      if (!unmatched.isUnknownOption() && !command.getSubcommands().isEmpty()) {
        problem = "Unknown command: '" + unmatched.getUnmatched().get(0) + "'";
      }
      if (!unmatched.getSuggestions().isEmpty()) {
        problem += " (did you mean " + unmatched.getSuggestions().get(0) + "?)";
      }
    }
    String name = command.getCommandSpec().qualifiedName();
    terminal.warn(problem + (problem.endsWith(".") ? "" : ".") + " See `" + name + " --help`.");
    return 2;
  }

  private static int report(Terminal terminal, Exception e) {
    terminal.out().flush();
    // A library's words may repeat a URL with its password.
    terminal.warn(new Secrets().mask(describe(e)));
    if (e instanceof ConfigException refused && refused.mistakes().size() > 1) {
      terminal.warn("Found " + refused.mistakes().size() + " mistakes.");
    }
    if (e instanceof CommandException known) {
      return known.exitStatus();
    }
    return e instanceof ConfigException ? 2 : 1;
  }

  private static String describe(Throwable e) {
    if (e instanceof UncheckedIOException unchecked) {
      return describe(Objects.requireNonNull(unchecked.getCause()));
    } else if (e instanceof NoSuchFileException missing) {
      return "There is no file " + missing.getFile() + ".";
    } else if (e instanceof AccessDeniedException denied) {
      return "No permission to use " + denied.getFile() + ".";
    }
    boolean worded = e instanceof IOException || !e.getClass().getName().startsWith("java.");
    return worded && e.getMessage() != null ? e.getMessage() : e.toString();
  }
}
