package dev.triage.partner;

import java.io.IOException;
import java.io.StringReader;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.UnrecoverableKeyException;
import java.security.cert.Certificate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.bouncycastle.asn1.pkcs.PrivateKeyInfo;
import org.bouncycastle.asn1.x9.X9ObjectIdentifiers;
import org.bouncycastle.cert.X509CertificateHolder;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.jce.provider.BouncyCastleProvider;
import org.bouncycastle.openssl.PEMEncryptedKeyPair;
import org.bouncycastle.openssl.PEMKeyPair;
import org.bouncycastle.openssl.PEMParser;
import org.bouncycastle.openssl.jcajce.JcaPEMKeyConverter;
import org.bouncycastle.openssl.jcajce.JceOpenSSLPKCS8DecryptorProviderBuilder;
import org.bouncycastle.openssl.jcajce.JcePEMDecryptorProviderBuilder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.pkcs.PKCS8EncryptedPrivateKeyInfo;
import org.bouncycastle.pkcs.PKCSException;
import org.jspecify.annotations.Nullable;

/** Reads certificates and private keys in the forms that OpenSSL writes. */
final class Pem {
  private static final String BEGIN = "-----BEGIN ";
  private static final Map<String, String> SIGNATURES =
      Map.of("RSA", "SHA256withRSA", "EC", "SHA256withECDSA", "EdDSA", "EdDSA");

  private Pem() {}

  static boolean isPem(String text) {
    return text.contains(BEGIN);
  }

  static KeyStore trustStore(String text) throws IOException, GeneralSecurityException {
    KeyStore store = emptyStore();
    for (Certificate authority : certificates(text)) {
      store.setCertificateEntry("trusted-" + store.size(), authority);
    }
    return store;
  }

  static KeyStore keyStore(String chainText, String keyText, String password)
      throws IOException, GeneralSecurityException {
    Certificate[] chain = certificates(chainText).toArray(Certificate[]::new);
    KeyStore store = emptyStore();
    store.setKeyEntry("client", keyOf(chain[0], keyText, password), password.toCharArray(), chain);
    return store;
  }

  private static KeyStore emptyStore() throws IOException, GeneralSecurityException {
    KeyStore store = KeyStore.getInstance("PKCS12");
    store.load(null, null);
    return store;
  }

  /** At least one. */
  private static List<Certificate> certificates(String text)
      throws IOException, GeneralSecurityException {
    List<Certificate> certificates = new ArrayList<>();
    for (Object block : blocks(text)) {
      if (block instanceof X509CertificateHolder holder) {
        certificates.add(new JcaX509CertificateConverter().getCertificate(holder));
      }
    }
    if (certificates.isEmpty()) {
      throw new IOException("it has no BEGIN CERTIFICATE block. Name the certificate's file");
    }
    return certificates;
  }

  /** The first private key in the text, which must be this certificate's. */
  private static PrivateKey keyOf(Certificate certificate, String text, String password)
      throws IOException, GeneralSecurityException {
    for (Object block : blocks(text)) {
      PrivateKeyInfo info = keyIn(block, password.toCharArray());
      if (info != null) {
        // Where Bouncy Castle is a provider, as ActiveMQ makes it, an EC key would be named ECDSA.
        PrivateKey key =
            new JcaPEMKeyConverter()
                .setAlgorithmMapping(X9ObjectIdentifiers.id_ecPublicKey, "EC")
                .getPrivateKey(info);
        if (!belongTogether(certificate, key)) {
          throw new IOException("the private key is another certificate's. Name the matching pair");
        }
        return key;
      }
    }
    throw new IOException("no private key was found. Name its PEM file with `key`");
  }

  private static @Nullable PrivateKeyInfo keyIn(Object block, char[] password)
      throws UnrecoverableKeyException {
    try {
      if (block instanceof PKCS8EncryptedPrivateKeyInfo locked) {
        var pkcs8 =
            new JceOpenSSLPKCS8DecryptorProviderBuilder().setProvider(new BouncyCastleProvider());
        return locked.decryptPrivateKeyInfo(pkcs8.build(password));
      } else if (block instanceof PEMEncryptedKeyPair locked) {
        var legacy = new JcePEMDecryptorProviderBuilder().setProvider(new BouncyCastleProvider());
        return locked.decryptKeyPair(legacy.build(password)).getPrivateKeyInfo();
      }
    } catch (IOException | PKCSException | OperatorCreationException | IllegalArgumentException e) {
      throw new UnrecoverableKeyException(e.getMessage());
    }
    if (block instanceof PEMKeyPair pair) {
      return pair.getPrivateKeyInfo();
    }
    return block instanceof PrivateKeyInfo info ? info : null;
  }

  /** A renewal replaces two files, one after the other. In between they do not match. */
  private static boolean belongTogether(Certificate certificate, PrivateKey key)
      throws GeneralSecurityException {
    String kind = key.getAlgorithm();
    if (!kind.equals(certificate.getPublicKey().getAlgorithm())) {
      return false;
    }
    String algorithm = SIGNATURES.get(kind);
    if (algorithm == null) {
      return true;
    }
    Signature signature = Signature.getInstance(algorithm);
    signature.initSign(key);
    signature.update((byte) 0);
    byte[] signed = signature.sign();
    signature.initVerify(certificate.getPublicKey());
    signature.update((byte) 0);
    return signature.verify(signed);
  }

  private static List<Object> blocks(String text) throws IOException {
    List<Object> blocks = new ArrayList<>();
    String fromFirstBlock = text.substring(Math.max(0, text.indexOf(BEGIN)));
    try (PEMParser parser = new PEMParser(new StringReader(fromFirstBlock))) {
      for (Object block = parser.readObject(); block != null; block = parser.readObject()) {
        blocks.add(block);
      }
    } catch (IOException | IllegalStateException | IllegalArgumentException e) {
      throw new IOException("a PEM block is damaged or cut short. Copy the file again", e);
    }
    return blocks;
  }
}
