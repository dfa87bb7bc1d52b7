/**
 * Receives a feed's messages, keeps them in order, and settles each one. {@link
 * dev.triage.model.MessageLifecycle} has the states of a message.
 *
 * <h2>Threads</h2>
 *
 * Nothing here starts a thread, sleeps or waits for another thread. One thread for each feed calls
 * {@link dev.triage.delivery.Receiver#step}. Routes and settling run on the feed's {@link
 * dev.triage.delivery.threads.FeedWorkers}, and a message that waits holds no thread.
 *
 * <h2>Locks</h2>
 *
 * <ol>
 *   <li>One lock for each feed, the {@link dev.triage.delivery.Dispatcher}'s, guards its messages'
 *       states and its keys' lines. Decide under it, and run the effects after releasing it.
 *   <li>No I/O and no route code runs under that lock. A {@code key} expression is route code.
 *   <li>Each event names its run. An event of a run that has ended is ignored.
 *   <li>The order of locks is pauses, feeds, one feed, gate or reply memory, run. A callback that
 *       is called under a lock only hands work to the workers.
 * </ol>
 */
@NullMarked
package dev.triage.delivery;

import org.jspecify.annotations.NullMarked;
