/** What the brokers' adapters share, and what the app asks of each. */
@NullMarked
package dev.triage.messaging.client;

import org.jspecify.annotations.NullMarked;
