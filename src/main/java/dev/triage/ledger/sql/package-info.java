/** The ledger on SQLite and PostgreSQL. */
@NullMarked
package dev.triage.ledger.sql;

import org.jspecify.annotations.NullMarked;
