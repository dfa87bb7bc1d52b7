/** The commands under {@code triage dlq}. */
@NullMarked
package dev.triage.cli.dlq;

import org.jspecify.annotations.NullMarked;
