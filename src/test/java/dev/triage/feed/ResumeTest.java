package dev.triage.feed;

import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.testing.Answer;
import dev.triage.testing.Rig;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** A person resumes a partner whose tokens Triage fetches. */
class ResumeTest extends OnRig {
  private void startRefusing(int tokens, int status) {
    AtomicInteger issued = new AtomicInteger();
    rig.partner.answer(
        call -> {
          if (call.path().equals("/token")) {
            return Answer.status(200)
                .body("{\"access_token\": \"token-" + issued.incrementAndGet() + "\"}");
          }
          int token = Integer.parseInt(call.header("Authorization").replace("Bearer token-", ""));
          return Answer.status(token <= tokens ? status : 200);
        });
    start(
        TO_PARTNER,
        "auth: { oauth2: { token-url: PARTNER/token, client-id: me, client-secret: my-secret } }",
        "order: strict\nafter-dead-letter: continue");
  }

  private List<String> tokensSent() {
    return calls().stream()
        .filter(call -> call.path().equals("/orders"))
        .map(call -> call.header("Authorization").replace("Bearer token-", ""))
        .toList();
  }

  private void resumeAndAwaitCall() {
    int before = tokensSent().size();
    rig.triage().controls().resume("shop", Rig.TESTER);
    Rig.until("a call", () -> tokensSent().size() > before);
  }

  @Test
  void eachResumeTriesOneNewToken() {
    startRefusing(3, 401);
    rig.queues().send("in", "a");
    awaitPausedWith("shop", 1);

    resumeAndAwaitCall();
    awaitPausedWith("shop", 1);
    resumeAndAwaitCall();

    assertThat(tokensSent()).containsExactly("1", "2", "3", "4");
    rig.awaitSettled("in", 1);
    assertThat(rig.status("in").delivered()).isEqualTo(1);
  }

  @Test
  void aPermissionGrantedDuringThePauseComesWithANewToken() {
    startRefusing(1, 403);
    List.of("a", "b", "c").forEach(body -> rig.queues().send("in", body));
    awaitPausedWith("shop", 1);

    resumeAndAwaitCall();

    assertThat(tokensSent()).containsExactly("1", "1", "1", "2");
  }
}
