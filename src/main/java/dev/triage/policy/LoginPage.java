package dev.triage.policy;

import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Recognises the login page that a gateway sends, as a success, in place of an API's reply. */
public final class LoginPage {
  private static final Pattern SIGN =
      Pattern.compile(
          "(?i)<input\\s[^<>]{0,1000}?\\b(?:type\\s*+=\\s*+[\"']?password|name=[\"']?SAMLRequest)"
              + "|<form\\s[^<>]{0,1000}?[/_](?:log|sign)[-_]?(?:in|on)\\b"
              + "|<title>[^<]{0,200}?\\b(?:log|sign)[- ]?(?:in|on)\\b");

  private LoginPage() {}

  /** Whether a reply with this Content-Type can be one. Cheap enough to ask of every success. */
  public static boolean isHtml(@Nullable String contentType) {
    return names(contentType, "html");
  }

  /** Whether a request with these headers expects JSON or XML, and no page. */
  public static boolean expectsData(@Nullable String accept, @Nullable String contentType) {
    return !isHtml(accept) && (isData(accept) || isData(contentType));
  }

  static boolean matches(Reply reply) {
    // Some servers label JSON as HTML, and it may quote a page.
    return isHtml(reply.headers().get("Content-Type"))
        && reply.body().replace('\uFEFF', ' ').stripLeading().startsWith("<")
        && SIGN.matcher(reply.body()).find();
  }

  private static boolean isData(@Nullable String types) {
    return names(types, "json") || names(types, "xml");
  }

  private static boolean names(@Nullable String types, String subtype) {
    return types != null && types.toLowerCase(Locale.ROOT).contains(subtype);
  }
}
