/** The embedded ActiveMQ broker. */
@NullMarked
package dev.triage.messaging.activemq.embedded;

import org.jspecify.annotations.NullMarked;
