package dev.triage.crash;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;

/** Judges a history by one guarantee. */
public interface Checker {
  Map<String, Checker> ALL =
      new TreeMap<>(
          Map.of(
              "G1",
              new NothingIsLost(),
              "G2",
              new NoDoubleCharge(),
              "G3",
              new Bounded(),
              "G4",
              new KeysAreIndependent(),
              "G5",
              new OrderHolds(),
              "G6",
              new NoStorm(),
              "G7",
              new OperatorIsAlerted(),
              "G8",
              new CredentialsStayOut(),
              "G9",
              new NoSilentStall()));

  void check(History history, Consumer<String> breach);

  /** Every breach of every guarantee, each starting with the guarantee's name. */
  static List<String> breaches(History history) {
    List<String> all = new ArrayList<>();
    ALL.forEach((name, checker) -> checker.check(history, text -> all.add(name + ": " + text)));
    return all;
  }
}
