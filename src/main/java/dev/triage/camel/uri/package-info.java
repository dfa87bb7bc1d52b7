/** Keeps the values in an endpoint's URI as text. */
@NullMarked
package dev.triage.camel.uri;

import org.jspecify.annotations.NullMarked;
