/**
 * Runs a routes folder on the real engine, with scripted partners and a clock that is moved by
 * hand.
 */
@NullMarked
package dev.triage.sandbox;

import org.jspecify.annotations.NullMarked;
