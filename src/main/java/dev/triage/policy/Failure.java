package dev.triage.policy;

import org.jspecify.annotations.Nullable;

/**
 * How one attempt ended: with a reply (2xx too, since rules see those) or an exception, which wins
 * if both are given. Method and path are empty when the call is not HTTP.
 *
 * @param expectsData whether the request was for JSON or XML, so that a login page is no answer
 */
public record Failure(
    String method,
    String path,
    @Nullable Reply reply,
    @Nullable Thrown thrown,
    boolean expectsData) {
  public Failure {
    if (reply == null && thrown == null) {
      throw new IllegalArgumentException("A failure needs a reply or an exception");
    }
  }

  public Failure(String method, String path, @Nullable Reply reply, @Nullable Thrown thrown) {
    this(method, path, reply, thrown, true);
  }
}
