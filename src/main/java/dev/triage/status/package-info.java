/** Reports how each feed is doing, and detects stalls. */
@NullMarked
package dev.triage.status;

import org.jspecify.annotations.NullMarked;
