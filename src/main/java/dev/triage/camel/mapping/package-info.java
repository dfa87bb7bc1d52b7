/** JSONPath, JSLT and JSON that keep decimals exact. */
@NullMarked
package dev.triage.camel.mapping;

import org.jspecify.annotations.NullMarked;
