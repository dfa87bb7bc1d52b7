/** Loads and checks a routes folder. */
@NullMarked
package dev.triage.routes;

import org.jspecify.annotations.NullMarked;
