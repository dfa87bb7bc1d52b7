/** Shares the threads among the feeds. */
@NullMarked
package dev.triage.delivery.threads;

import org.jspecify.annotations.NullMarked;
