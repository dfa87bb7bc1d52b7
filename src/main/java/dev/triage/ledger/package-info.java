/** What must outlive a restart, apart from the messages themselves. */
@NullMarked
package dev.triage.ledger;

import org.jspecify.annotations.NullMarked;
