/** The values of a delivery, and the pure rules about them. */
@NullMarked
package dev.triage.model;

import org.jspecify.annotations.NullMarked;
