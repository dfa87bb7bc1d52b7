/** Time, text and JSON. */
@NullMarked
package dev.triage.util;

import org.jspecify.annotations.NullMarked;
