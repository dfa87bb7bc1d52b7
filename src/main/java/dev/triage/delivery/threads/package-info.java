/** Shares the threads among the feeds, and keeps a feed from receiving far ahead of them. */
@NullMarked
package dev.triage.delivery.threads;

import org.jspecify.annotations.NullMarked;
