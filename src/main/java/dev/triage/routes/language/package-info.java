/** Reads routes in YAML, XML and Java into Camel's model, with the beans around them. */
@NullMarked
package dev.triage.routes.language;

import org.jspecify.annotations.NullMarked;
