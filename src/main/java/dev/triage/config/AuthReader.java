package dev.triage.config;

import static java.util.stream.Collectors.joining;

import java.net.URI;
import java.net.URISyntaxException;
import java.util.List;

/** Reads a partner's {@code auth}. */
final class AuthReader {
  private AuthReader() {}

  static Auth read(Setting setting) {
    Section auth = setting.section("bearer", "bearer-file", "basic", "header", "oauth2");
    if (auth.given().size() != 1) {
      auth.stopIfWrong();
      throw setting.error("takes exactly one of: bearer, bearer-file, basic, header, oauth2.");
    }
    return auth.get("basic")
        .map(AuthReader::basic)
        .or(() -> auth.get("header").map(AuthReader::header))
        .or(() -> auth.get("oauth2").map(AuthReader::oauth2))
        .orElseGet(() -> new Auth.Bearer(auth.requireSecret("bearer")));
  }

  private static Auth basic(Setting setting) {
    Section basic = setting.section("user", "username", "password", "password-file");
    basic.get("username").ifPresent(it -> it.refuseRepeatOf(basic.get("user").orElse(null)));
    Setting user =
        basic.get("username").orElseGet(() -> basic.require("user", "Add the login name."));
    if (user.text().contains(":")) {
      throw user.error("holds a colon, which Basic cannot carry. Put the password in `password`.");
    }
    Secret password = basic.requireSecret("password");
    return new Auth.Basic(nameBeside(password, user), password);
  }

  private static Auth header(Setting setting) {
    Section header = setting.section("name", "value", "value-file");
    return new Auth.Header(
        header.require("name", "Add the header's name, such as X-API-Key.").headerName(),
        header.requireSecret("value"));
  }

  private static Auth oauth2(Setting setting) {
    Section oauth =
        setting.section(
            "token-url",
            "client-id",
            "client-secret",
            "client-secret-file",
            "scope",
            "audience",
            "client-auth");
    String scope = oauth.part("scope").items().stream().map(Setting::text).collect(joining(" "));
    URI url = tokenUrl(oauth.require("token-url", "Add the address of the token endpoint."));
    Setting id = oauth.require("client-id", "Add the id that the partner issued.");
    Secret secret = oauth.requireSecret("client-secret");
    return new Auth.OAuth2(
        url,
        nameBeside(secret, id),
        secret,
        scope.isEmpty() ? null : scope,
        oauth.get("audience").map(Setting::text).orElse(null),
        oauth.has("client-auth")
            && oauth.part("client-auth").oneOf(List.of("basic", "body")).equals("body"));
  }

  private static String nameBeside(Secret secret, Setting name) {
    if (name.text().contains(Tenant.PLACEHOLDER) && !secret.isPerTenant()) {
      throw name.error(
          "has {tenant}, but its secret is shared. Name a file with {tenant} in its path.");
    }
    return name.text();
  }

  private static URI tokenUrl(Setting setting) {
    String fix = "Write a URL such as https://login.example/token, with no user or password.";
    try {
      return new URI(setting.matching("(?i)https?://[^/?#@]+([/?].*)?", fix));
    } catch (URISyntaxException e) {
      throw setting.wrong(fix);
    }
  }
}
