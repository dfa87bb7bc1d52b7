/** Reads what a route says of errors, connections and limits, and makes settings of it. */
@NullMarked
package dev.triage.routes.adoption;

import org.jspecify.annotations.NullMarked;
