package dev.triage.partner.errors;

/** A host that a message chose is not on the public internet. No connection to it was opened. */
public final class PrivateAddressException extends RuntimeException {
  private static final long serialVersionUID = 1L;

  public PrivateAddressException(String message) {
    super(message);
  }
}
