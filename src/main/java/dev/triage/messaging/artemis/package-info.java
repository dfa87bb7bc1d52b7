/** ActiveMQ Artemis, through its own protocol, Core. */
@NullMarked
package dev.triage.messaging.artemis;

import org.jspecify.annotations.NullMarked;
