/** Durable subscriptions on ActiveMQ Classic. */
@NullMarked
package dev.triage.messaging.activemq.topics;

import org.jspecify.annotations.NullMarked;
