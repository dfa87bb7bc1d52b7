/** Telling an operator: once for each cause, and again until it is dealt with. */
@NullMarked
package dev.triage.alert;

import org.jspecify.annotations.NullMarked;
