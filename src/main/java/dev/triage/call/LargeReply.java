package dev.triage.call;

import java.util.function.Supplier;

/** The body of a reply that is still in its file, until there is memory for it. */
public record LargeReply(int size, Supplier<Object> read, Runnable delete) {}
