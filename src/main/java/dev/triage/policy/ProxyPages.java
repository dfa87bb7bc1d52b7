package dev.triage.policy;

import java.util.List;
import java.util.regex.Pattern;

/**
 * The 503 pages that a proxy gives in place of forwarding a request. A page must match whole: an
 * error that only quotes one comes from a server that got the request.
 *
 * <p>Varnish is absent because its "Backend fetch failed" also follows a lost reply. So do every
 * proxy's 502 and 504, and Envoy's other reset reasons.
 */
final class ProxyPages {
  private static final int LONGEST = 2_000;
  private static final Pattern MARKUP_AND_SPACE = Pattern.compile("(?:<[^<>]*+>|\\s)++");

  private static final List<Pattern> NEVER_FORWARDED =
      List.of(
          // Envoy. These reset reasons come from its connection pool. After a retry it writes
          // "retried and the latest reset reason", and the earlier try may have been forwarded.
          Pattern.compile("no healthy upstream|(?:unconditional )?drop overload"),
          Pattern.compile(
              "upstream connect error or disconnect/reset before headers\\. reset reason: "
                  + "(?:overflow|(?:local |remote )?connection failure|connection timeout)"
                  + "(?:, transport failure reason: .*)?"),
          // HAProxy
          Pattern.compile(
              "503 Service Unavailable No server is available to handle this request\\."),
          // Traefik
          Pattern.compile("no available server"),
          // nginx, for limit_req, limit_conn and "return 503". A backend's 503 keeps its own body.
          Pattern.compile(
              "(?:503 Service Temporarily Unavailable ){2}(?:nginx|openresty)(?:/\\S+)?(?: \\(.*\\))?"));

  private ProxyPages() {}

  static boolean neverForwarded(Reply reply) {
    if (reply.status() != 503 || reply.body().length() > LONGEST) {
      return false;
    }
    String text = MARKUP_AND_SPACE.matcher(reply.body()).replaceAll(" ").strip();
    return NEVER_FORWARDED.stream().anyMatch(page -> page.matcher(text).matches());
  }
}
