/**
 * Moves the messages of durable subscriptions to their feeds' queues, through the JMS API.
 *
 * <p>A feed does not consume its subscription directly. A subscription cannot be browsed or sent
 * to, forgets the redelivered flag when the broker restarts, and may share its client id with
 * others. On a queue, a feed's lease, marks, wait queues and replays need no second form.
 */
@NullMarked
package dev.triage.messaging.topics;

import org.jspecify.annotations.NullMarked;
