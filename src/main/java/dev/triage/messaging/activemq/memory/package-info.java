/** Queues in memory for the sandbox, with the messages and selectors of ActiveMQ. */
@NullMarked
package dev.triage.messaging.activemq.memory;

import org.jspecify.annotations.NullMarked;
