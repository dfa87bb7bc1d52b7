/** Turns the exceptions of endpoints into the plain records that the policy classifies. */
@NullMarked
package dev.triage.partner.errors;

import org.jspecify.annotations.NullMarked;
