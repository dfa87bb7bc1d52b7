package dev.triage.console;

import static dev.triage.console.access.Role.OPERATOR;
import static dev.triage.console.access.Role.VIEWER;

import dev.triage.console.access.Access;
import dev.triage.console.access.Caller;
import dev.triage.console.access.NamedTokens;
import dev.triage.console.access.Role;
import dev.triage.ledger.Audit;
import java.io.IOException;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The paths for sessions and tokens. */
record AccessApi(Access access, NamedTokens tokens, Audit audit) {
  record SignIn(@Nullable String secret) {}

  record TokenRequest(@Nullable String name, @Nullable String role) {}

  record Identity(boolean signedIn, String name, Role role, String verifiedBy) {}

  record Listed(String name, String role, long createdAt) {}

  void addTo(Router router) {
    router.open("POST /api/session", this::signIn);
    router.add("GET /api/session", VIEWER, AccessApi::identity);
    router.add("DELETE /api/session", VIEWER, this::signOut);
    router.add("POST /api/codes", VIEWER, this::newCode);

    router.add("GET /api/tokens", OPERATOR, request -> list());
    router.add("POST /api/tokens", OPERATOR, this::create);
    router.add("POST /api/tokens/{name}/revoke", OPERATOR, this::revoke);
  }

  private Object signIn(Request request) throws IOException {
    String session = access.signIn(Request.given("secret", request.body(SignIn.class).secret()));
    if (session == null) {
      throw new ApiException(401, "That is not a token of this instance, or it is revoked.");
    }
    return Map.of("session", session);
  }

  private static Response identity(Request request) {
    Caller caller = request.caller();
    return Response.json(
        200, new Identity(true, caller.name(), caller.role(), caller.verifiedBy()));
  }

  private Object signOut(Request request) {
    if (!access.signOut(request.bearer())) {
      throw new ApiException(
          503,
          "You are signed out of this instance. The ledger is unavailable, so the session ends"
              + " everywhere only when it is back, and only if this instance is still running.");
    }
    return Map.of("signedIn", false);
  }

  private Response newCode(Request request) {
    // A proxy may have added the token, and a code would let its user keep the role without it.
    String code = request.caller().user().isEmpty() ? access.newCode(request.bearer()) : null;
    if (code == null) {
      throw new ApiException(
          403, "Only a token can make a code. A session or a proxy's user cannot.");
    }
    return Response.json(200, Map.of("code", code));
  }

  private Object list() {
    return tokens.all().stream()
        .map(it -> new Listed(it.name(), it.role(), it.createdAt()))
        .toList();
  }

  private Object create(Request request) throws IOException {
    requireInstanceToken(request);
    Audit.Actor actor = request.actor();
    TokenRequest asked = request.body(TokenRequest.class);
    String name = Request.given("name", asked.name());
    Role role = asked.role() == null ? Role.VIEWER : Role.named(asked.role());
    String secret = tokens.create(name, role);
    audit.add(actor, "create-token", name + " (" + role + ")");
    return Map.of("name", name, "role", role, "token", secret);
  }

  private Object revoke(Request request) {
    requireInstanceToken(request);
    Audit.Actor actor = request.actor();
    String name = request.param("name");
    tokens.revoke(name);
    audit.add(actor, "revoke-token", name);
    return Map.of("message", "The token " + name + " is revoked, and its sessions have ended.");
  }

  /** Or an operator could outlast a revocation, or act under another's name. */
  private void requireInstanceToken(Request request) {
    if (!access.isInstanceToken(request.bearer())) {
      throw new ApiException(403, "Only the instance token can create or revoke a token.");
    }
  }
}
