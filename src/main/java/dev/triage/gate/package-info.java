/** Admits calls to a partner: its pause, circuit breaker, rate limit and concurrency limit. */
@NullMarked
package dev.triage.gate;

import org.jspecify.annotations.NullMarked;
