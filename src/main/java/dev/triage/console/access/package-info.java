/** Who calls the API, and what they may do and see. */
@NullMarked
package dev.triage.console.access;

import org.jspecify.annotations.NullMarked;
