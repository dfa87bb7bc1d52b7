/** The adapter for ActiveMQ Classic. */
@NullMarked
package dev.triage.messaging.activemq;

import org.jspecify.annotations.NullMarked;
