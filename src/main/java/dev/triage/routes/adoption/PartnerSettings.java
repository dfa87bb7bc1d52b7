package dev.triage.routes.adoption;

import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;

import dev.triage.config.Auth;
import dev.triage.config.ConfigException;
import dev.triage.config.PartnerConfig;
import dev.triage.config.Place;
import dev.triage.policy.Durations;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Joins what all feeds' calls say of each partner. No call gets less time or fewer connections than
 * it had, and none gets a login that it did not have.
 */
final class PartnerSettings {
  /**
   * A feed that makes calls.
   *
   * @param consumers how many messages it took at once; 0 if only the partner limits that
   */
  record Caller(int consumers, Place place, Readings readings) {}

  private record Call(CallOptions options, Caller caller) {}

  private final Map<String, List<Call>> byPartner = new LinkedHashMap<>();
  private final Consumer<ConfigException> mistakes;

  PartnerSettings(Consumer<ConfigException> mistakes) {
    this.mistakes = mistakes;
  }

  void add(CallOptions call, Caller caller) {
    byPartner
        .computeIfAbsent(call.partner().name(), name -> new ArrayList<>())
        .add(new Call(call, caller));
  }

  List<PartnerConfig.Adopted> adopted() {
    List<PartnerConfig.Adopted> adopted = new ArrayList<>();
    for (List<Call> calls : byPartner.values()) {
      PartnerConfig partner = calls.get(0).options().partner();
      Map<List<Object>, List<Call>> byLogin =
          calls.stream()
              .collect(groupingBy(it -> it.options().identity(), LinkedHashMap::new, toList()));
      if (byLogin.size() > 1 && !canBeToldApart(partner, calls)) {
        continue;
      }
      Set<String> names = new HashSet<>();
      for (List<Call> alike : byLogin.values()) {
        Auth login = alike.get(0).options().login();
        String name = partner.name();
        if (login != null && byLogin.size() > 1) {
          String user = login instanceof Auth.Basic basic ? basic.user() : "client";
          String first = name + " as " + user.replaceAll("[^\\w.-]", "_");
          name = first;
          for (int n = 2; !names.add(name); n++) {
            name = first + " " + n;
          }
        }
        PartnerConfig.Adopted one = join(partner, name, alike, byLogin.size() > 1);
        if (byLogin.size() > 1 || !one.isEmpty()) {
          adopted.add(one);
        }
      }
    }
    return adopted;
  }

  /**
   * Each login can be a partner of its own if it has its own paths on a host that is not listed.
   */
  private boolean canBeToldApart(PartnerConfig partner, List<Call> calls) {
    for (Call call : calls) {
      for (Call other : calls) {
        CallOptions one = call.options();
        CallOptions two = other.options();
        boolean samePath =
            one.prefix().replaceAll("/$", "").equals(two.prefix().replaceAll("/$", ""));
        if (one.login() != null
            && !one.identity().equals(two.identity())
            && (samePath || partner.place() != null)) {
          mistakes.accept(
              one.place()
                  .error(
                      ("the call at %s goes to %s too, but not with this login, and a partner has"
                              + " one. In triage.yaml, give it `auth`, or list a partner for each"
                              + " path. Or run the two in separate folders.")
                          .formatted(two.place(), partner.name())));
          return false;
        }
      }
    }
    return true;
  }

  private static PartnerConfig.Adopted join(
      PartnerConfig partner, String name, List<Call> calls, boolean byPath) {
    Auth login = calls.get(0).options().login();
    Duration timeout = timeout(partner, name, calls);
    Integer concurrency = concurrency(partner, name, calls);
    if (login != null) {
      calls.forEach(
          call ->
              say(
                  call,
                  "the login is read as `auth` for the partner %s, and is sent without waiting for a 401.",
                  name));
    }
    List<String> prefixes =
        calls.stream()
            .map(Call::options)
            .map(call -> login != null || byPath ? call.prefix() : call.partner().url())
            .toList();
    return new PartnerConfig.Adopted(name, partner.url(), prefixes, concurrency, timeout, login);
  }

  private static @Nullable Duration timeout(PartnerConfig partner, String name, List<Call> calls) {
    List<Call> limited = calls.stream().filter(it -> it.options().timeout() != null).toList();
    if (limited.isEmpty()) {
      return null;
    }
    Duration longest =
        calls.stream()
            .map(it -> requireNonNullElse(it.options().timeout(), PartnerConfig.TIMEOUT))
            .max(Duration::compareTo)
            .orElseThrow();
    limited.forEach(
        call ->
            say(
                call,
                "the timeouts are read as `timeout: %s` for the partner %s, which limits a whole call%s.%s",
                Durations.text(longest),
                name,
                longest.equals(call.options().timeout()) ? "" : " and is the longest of its calls'",
                Readings.unless(partner.written().contains("timeout"))));
    return longest;
  }

  private static @Nullable Integer concurrency(
      PartnerConfig partner, String name, List<Call> calls) {
    Map<Caller, Integer> atOnce = new LinkedHashMap<>();
    List<Call> limited = new ArrayList<>();
    for (Call call : calls) {
      int consumers = call.caller().consumers();
      int connections = call.options().connections();
      int most =
          consumers > 0 && connections > 0
              ? Math.min(consumers, connections)
              : Math.max(consumers, connections);
      atOnce.merge(call.caller(), most == 0 ? PartnerConfig.CONCURRENCY : most, Math::max);
      if (consumers > 1 || connections > 0) {
        limited.add(call);
      }
    }
    int total =
        Math.min(
            atOnce.values().stream().mapToInt(Integer::intValue).sum(),
            PartnerConfig.MOST_CONCURRENCY);
    for (Call call : limited) {
      boolean pooled = call.options().connections() > 0;
      call.caller()
          .readings()
          .add(
              pooled ? call.options().place() : call.caller().place(),
              "%s is read as `concurrency: %d` for the partner %s%s.%s",
              pooled ? "connectionsPerRoute" : "concurrentConsumers",
              total,
              name,
              atOnce.size() > 1 ? ", which is the sum for all its feeds" : "",
              Readings.unless(partner.written().contains("concurrency")));
    }
    return limited.isEmpty() ? null : total;
  }

  private static void say(Call call, String format, Object... values) {
    call.caller().readings().add(call.options().place(), format, values);
  }
}
