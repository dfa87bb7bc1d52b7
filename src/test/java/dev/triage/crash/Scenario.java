package dev.triage.crash;

import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.TreeSet;

/**
 * One crash run. The seed fixes the messages, their fates and the faults; how threads and processes
 * interleave is left to the machine.
 *
 * @param instances more than one share a PostgreSQL ledger
 * @param messages at least this many are sent
 */
record Scenario(
    long seed,
    BrokerKind broker,
    int instances,
    int messages,
    int keys,
    List<Fault> faults,
    Set<Feature> features) {
  Scenario(
      long seed, BrokerKind broker, int instances, int messages, int keys, List<Fault> faults) {
    this(seed, broker, instances, messages, keys, faults, Set.of());
  }

  boolean has(Feature feature) {
    return features.contains(feature);
  }

  boolean fromTopic(Feed feed) {
    return has(Feature.TOPICS) && feed != Feed.ORDERS;
  }

  enum BrokerKind {
    EMBEDDED,
    /** ActiveMQ 6 with default settings and little memory. */
    DEFAULT,
    DEBIAN,
    /** With the settings of {@code artemis create}, and so little memory that it pages. */
    ARTEMIS
  }

  /**
   * The faults in a seeded order, as many times over as it takes to reach the count. Those that
   * delete the ledger come last, since the messages that wait for an hour do not outlast them.
   */
  static List<Fault> shuffled(long seed, List<Fault> kinds, int count) {
    Random random = new Random(seed);
    List<Fault> faults = new ArrayList<>();
    while (faults.size() < count) {
      List<Fault> round = new ArrayList<>(kinds);
      Collections.shuffle(round, random);
      faults.addAll(round);
    }
    return faults.stream().limit(count).sorted(Comparator.comparing(Fault::deletesLedger)).toList();
  }

  /** Every fault that can be done to such a deployment. */
  static List<Fault> possible(BrokerKind broker, int instances, Feature... features) {
    return List.of(Fault.values()).stream()
        .filter(fault -> fault.needs() == null || List.of(features).contains(fault.needs()))
        .filter(
            fault ->
                switch (fault) {
                  case KILL_AND_FREEZE -> instances >= 3;
                  case BROKER_FULL -> broker == BrokerKind.DEFAULT;
                  case BROKER_KILL, BROKER_CUT, LONG_FREEZE -> broker != BrokerKind.EMBEDDED;
                  default -> true;
                })
        .toList();
  }

  @Override
  public String toString() {
    return "seed %d, %s broker, %d instance(s), %d faults, features %s"
        .formatted(seed, broker, instances, faults.size(), new TreeSet<>(features));
  }
}
