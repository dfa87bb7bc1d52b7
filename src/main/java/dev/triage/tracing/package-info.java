/** OpenTelemetry spans for messages and their attempts. */
@NullMarked
package dev.triage.tracing;

import org.jspecify.annotations.NullMarked;
