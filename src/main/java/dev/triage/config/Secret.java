package dev.triage.config;

import java.nio.file.Path;

/** A credential, written in triage.yaml or kept in a file. */
public sealed interface Secret {
  /**
   * The value as it is now: one line, never empty.
   *
   * @throws ConfigException if there is none
   */
  String read();

  Place place();

  /** Whether each tenant has its own, so that only {@link #of} a tenant can be read. */
  default boolean isPerTenant() {
    return false;
  }

  default Secret of(Tenant tenant) {
    return this;
  }

  /** Written in triage.yaml, as a rule through an environment variable. */
  record Inline(String value, Place place) implements Secret {
    public Inline {
      if (!isOneLine(value)) {
        throw place.error("this secret has several lines or control characters. Give one line.");
      }
    }

    @Override
    public String read() {
      return value;
    }

    @Override
    public String toString() {
      return Secrets.MASK;
    }
  }

  /** Kept in a file, which may change while Triage runs. */
  record InFile(Path file, Place place) implements Secret {
    @Override
    public boolean isPerTenant() {
      return file.toString().contains(Tenant.PLACEHOLDER);
    }

    @Override
    public Secret of(Tenant tenant) {
      return new InFile(Path.of(tenant.fill(file.toString())), place);
    }

    @Override
    public String read() {
      String value = SmallFile.text(file, place).strip();
      if (value.isEmpty()) {
        throw place.error(file + " is empty. Write the secret into it.");
      }
      if (!isOneLine(value)) {
        throw place.error(
            file + " has several lines or control characters. Leave only the secret, in UTF-8.");
      }
      return value;
    }
  }

  private static boolean isOneLine(String value) {
    return value.chars().noneMatch(Character::isISOControl);
  }
}
