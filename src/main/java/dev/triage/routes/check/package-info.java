/** Finds the mistakes in routes that Camel passes over, and words those that it does find. */
@NullMarked
package dev.triage.routes.check;

import org.jspecify.annotations.NullMarked;
