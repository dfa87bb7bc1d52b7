package dev.triage.config;

import java.nio.file.Path;
import org.jspecify.annotations.Nullable;

/**
 * A partner's certificates. Each file is PEM or PKCS12.
 *
 * @param trust the authorities to trust in place of the JVM's
 * @param certificate our client certificate and its chain
 * @param key its private key, unless that is in the certificate's file
 * @param password opens the key, or the certificate's PKCS12 file
 */
public record Tls(
    @Nullable Path trust,
    @Nullable Secret trustPassword,
    @Nullable Path certificate,
    @Nullable Path key,
    @Nullable Secret password,
    Place place) {

  static Tls read(Setting setting) {
    Section tls =
        setting.section(
            "trust",
            "trust-password",
            "trust-password-file",
            "certificate",
            "key",
            "password",
            "password-file");
    if (tls.has("key") || tls.secret("password").isPresent()) {
      tls.require("certificate", "`key` and `password` belong to a client certificate: add it.");
    }
    if (tls.secret("trust-password").isPresent() || !tls.has("certificate")) {
      tls.require("trust", "Name a file of trusted certificates, or a client `certificate`.");
    }
    for (Setting given : tls.given().values()) {
      if (given.text().contains(Tenant.PLACEHOLDER)) {
        throw given.error("cannot have {tenant}: a partner's tenants share its certificates.");
      }
    }
    return new Tls(
        tls.read("trust", Tls::file).orElse(null),
        tls.secret("trust-password").orElse(null),
        tls.read("certificate", Tls::file).orElse(null),
        tls.read("key", Tls::file).orElse(null),
        tls.secret("password").orElse(null),
        setting.place());
  }

  private static Path file(Setting setting) {
    if (setting.text().contains("-----BEGIN")) {
      throw setting.error("holds PEM text. Save that in a file, and give the file's path.");
    }
    return setting.path();
  }
}
