package dev.triage.history;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A part of the answer to a {@link Query}. It may be short, or empty, and still have a next one.
 *
 * @param entries latest first
 * @param next what to give as the query's {@code after} for more; null if there is no more
 * @param gaps those in the query's period, latest first
 * @param oldestAt how far back the history goes; null if it is empty
 * @param enabled whether this instance is recording
 * @param problem why this instance cannot write its history; null if it can
 */
public record Page(
    List<Entry> entries,
    @Nullable String next,
    List<Gap> gaps,
    @Nullable Long oldestAt,
    boolean enabled,
    @Nullable String problem) {}
