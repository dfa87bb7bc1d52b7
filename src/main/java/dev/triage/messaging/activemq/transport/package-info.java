/** Filters on the commands of one connection to ActiveMQ Classic. */
@NullMarked
package dev.triage.messaging.activemq.transport;

import org.jspecify.annotations.NullMarked;
