package dev.triage.partner;

import dev.triage.partner.errors.TokenException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Caches an access token. Callers that need one at the same time share a fetch, or its failure. A
 * failure that names a wait is given to every caller until that wait is over.
 */
final class Tokens {
  private static final String HEADER = "Authorization";
  private static final Duration LONGEST_MARGIN = Duration.ofMinutes(1);

  /** A token as issued. */
  record Grant(String token, Duration lifetime) {}

  interface Source {
    Grant fetch() throws IOException;
  }

  private record Cached(Map<String, String> headers, long renewAt) {}

  private record Wait(String why, long until) {}

  private final Source source;
  private final LongSupplier nanos;

  private volatile @Nullable Cached cached;
  private @Nullable FutureTask<Cached> fetching;
  private volatile @Nullable Wait wait;

  /** The refused header on which the one renewal was spent. */
  private volatile @Nullable String renewedFrom;

  Tokens(Source source, LongSupplier nanos) {
    this.source = source;
    this.nanos = nanos;
  }

  Map<String, String> headers() throws IOException {
    FutureTask<Cached> fetch;
    synchronized (this) {
      Cached now = cached;
      if (now != null && nanos.getAsLong() - now.renewAt < 0) {
        return now.headers;
      }
      if (fetching == null || fetching.isDone()) {
        fetching = new FutureTask<>(this::fetch);
      }
      fetch = fetching;
    }
    fetch.run(); // Does nothing for all but the first caller.
    try {
      return fetch.get().headers;
    } catch (ExecutionException e) {
      if (e.getCause() instanceof IOException failure) {
        throw failure;
      }
      throw new TokenException(true, "The token request could not be made", e.getCause());
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new TokenException(false, "Stopped waiting for a token", new InterruptedIOException());
    }
  }

  private Cached fetch() throws IOException {
    long asked = nanos.getAsLong();
    Grant grant = fetchUnlessWaiting(asked);
    long margin = Math.min(grant.lifetime.toNanos() / 10, LONGEST_MARGIN.toNanos());
    Cached fresh =
        new Cached(
            Map.of(HEADER, "Bearer " + grant.token), asked + grant.lifetime.toNanos() - margin);
    cached = fresh;
    return fresh;
  }

  private Grant fetchUnlessWaiting(long now) throws IOException {
    Wait named = wait;
    if (named != null && named.until - now > 0) {
      throw new TokenException(named.why, Duration.ofNanos(named.until - now));
    }
    try {
      return source.fetch();
    } catch (TokenException e) {
      if (e.namedWait != null) {
        wait = new Wait(String.valueOf(e.getMessage()), nanos.getAsLong() + e.namedWait.toNanos());
      }
      throw e;
    }
  }

  synchronized boolean renewAfterRefusal(Map<String, String> refusedHeaders) {
    String refused = refusedHeaders.get(HEADER);
    if (refused == null) {
      return false;
    }
    Cached now = cached;
    boolean current = now != null && refused.equals(now.headers.get(HEADER));
    if (current) {
      forget();
    }
    if (renewedFrom == null) {
      renewedFrom = refused;
      return true;
    }
    // A straggler shares the renewal, unless that brought the same token again.
    return refused.equals(renewedFrom) && !current;
  }

  /** The next caller fetches a new token. */
  synchronized void forget() {
    cached = null;
    fetching = null;
    wait = null;
  }

  void accepted() {
    renewedFrom = null;
  }
}
