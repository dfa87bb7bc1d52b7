package dev.triage.partner;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.triage.config.ConfigException;
import dev.triage.config.Secret;
import dev.triage.config.Secrets;
import dev.triage.config.SmallFile;
import dev.triage.config.Tls;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.UnrecoverableKeyException;
import java.util.Collections;
import java.util.List;
import javax.net.ssl.SSLContext;
import org.apache.hc.core5.ssl.SSLContextBuilder;
import org.jspecify.annotations.Nullable;

/** A partner's certificate files as they were at one moment, and the TLS context they make. */
final class TlsFiles {
  private final Tls config;

  // ISO 8859-1 keeps every byte, so binary files can be held and compared as strings.
  private final String trust;
  private final String certificate;
  private final String key;
  private final String trustPassword;
  private final String password;

  TlsFiles(Tls config, Secrets secrets) {
    this.config = config;
    trust = bytesOf(config.trust());
    certificate = bytesOf(config.certificate());
    key = bytesOf(config.key());
    trustPassword = valueOf(config.trustPassword());
    password = valueOf(config.password());
    secrets.add(trustPassword);
    secrets.add(password);
  }

  /** Equal for two readings if nothing changed between them. Secret. */
  List<String> content() {
    return List.of(trust, certificate, key, trustPassword, password);
  }

  SSLContext context() {
    SSLContextBuilder context = SSLContextBuilder.create();
    try {
      if (config.certificate() != null) {
        context.loadKeyMaterial(keyStore(), password.toCharArray());
      }
    } catch (IOException | GeneralSecurityException e) {
      throw unusable(config.certificate(), e, "password");
    }
    try {
      if (config.trust() != null) {
        context.loadTrustMaterial(trustStore(), null);
      }
    } catch (IOException | GeneralSecurityException e) {
      throw unusable(config.trust(), e, "trust-password");
    }
    try {
      return context.build();
    } catch (GeneralSecurityException e) {
      throw config.place().error("these certificates cannot be used: " + e.getMessage());
    }
  }

  private KeyStore trustStore() throws IOException, GeneralSecurityException {
    KeyStore store = Pem.isPem(trust) ? Pem.trustStore(trust) : pkcs12(trust, trustPassword);
    if (store.size() == 0) {
      throw new IOException("it holds no certificate that Java trusts. Export them as PEM");
    }
    return store;
  }

  private KeyStore keyStore() throws IOException, GeneralSecurityException {
    if (Pem.isPem(certificate)) {
      return Pem.keyStore(certificate, key.isEmpty() ? certificate : key, password);
    }
    KeyStore store = pkcs12(certificate, password);
    for (String alias : Collections.list(store.aliases())) {
      if (store.isKeyEntry(alias)) {
        return store;
      }
    }
    throw new IOException("it holds no private key. Export the certificate with its key");
  }

  private static KeyStore pkcs12(String bytes, String password) throws GeneralSecurityException {
    KeyStore store = KeyStore.getInstance("PKCS12");
    try {
      store.load(new ByteArrayInputStream(bytes.getBytes(ISO_8859_1)), password.toCharArray());
      return store;
    } catch (IOException e) {
      throw e.getCause() instanceof UnrecoverableKeyException wrongPassword
          ? wrongPassword
          : new GeneralSecurityException("it is neither PEM nor PKCS12. Export it as either", e);
    }
  }

  private ConfigException unusable(@Nullable Path file, Exception e, String passwordKey) {
    String problem =
        e instanceof UnrecoverableKeyException
            ? "its password is missing or wrong. Set `" + passwordKey + "` under `tls`"
            : e.getMessage();
    return config.place().error(file + " cannot be used: " + problem + ".");
  }

  private String bytesOf(@Nullable Path file) {
    return file == null ? "" : new String(SmallFile.bytes(file, config.place()), ISO_8859_1);
  }

  private static String valueOf(@Nullable Secret secret) {
    return secret == null ? "" : secret.read();
  }
}
