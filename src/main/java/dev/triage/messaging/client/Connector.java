package dev.triage.messaging.client;

import java.util.concurrent.Callable;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Makes, checks and closes one client's connections. One that has failed stays failed. */
public record Connector<C>(Callable<C> connect, Predicate<C> isOpen, Consumer<C> close) {}
