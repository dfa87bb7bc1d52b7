/** Builds and sends the HTTP requests of a feed. */
@NullMarked
package dev.triage.camel.http;

import org.jspecify.annotations.NullMarked;
