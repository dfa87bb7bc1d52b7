/** Reads what Triage needs to know of a step from Camel's model of its route. */
@NullMarked
package dev.triage.camel.definition;

import org.jspecify.annotations.NullMarked;
