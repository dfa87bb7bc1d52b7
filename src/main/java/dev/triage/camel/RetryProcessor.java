package dev.triage.camel;

import dev.triage.call.Completion;
import dev.triage.call.RetryableStep;
import dev.triage.call.RunContext;
import dev.triage.call.StepRetry;
import dev.triage.model.Step;
import dev.triage.model.StepLocation;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.camel.AsyncCallback;
import org.apache.camel.AsyncProcessor;
import org.apache.camel.Exchange;
import org.apache.camel.ExchangePropertyKey;
import org.apache.camel.Message;
import org.apache.camel.Processor;
import org.apache.camel.support.ExchangeHelper;
import org.apache.camel.support.MessageHelper;
import org.apache.camel.support.processor.DelegateAsyncProcessor;
import org.apache.camel.util.CaseInsensitiveMap;
import org.jspecify.annotations.Nullable;

/** Runs a step under {@link StepRetry} if its exchange belongs to a run. */
final class RetryProcessor extends DelegateAsyncProcessor {
  private final boolean inDoTry;

  RetryProcessor(Processor step, boolean inDoTry) {
    super(step);
    this.inDoTry = inDoTry;
  }

  @Override
  public boolean process(Exchange exchange, AsyncCallback callback) {
    StepPath path = StepPath.of(exchange);
    RunContext run = path == null ? null : path.scope.run();
    if (path == null || run == null) {
      return processor.process(exchange, callback);
    }
    StepRetry.start(run, new Attempts(path, exchange), StepMarker.completion(exchange, callback));
    return false;
  }

  private final class Attempts implements RetryableStep {
    private final StepPath path;
    private final Exchange exchange;
    private final @Nullable Object body;
    private final Map<String, Object> headers;

    Attempts(StepPath path, Exchange exchange) {
      this.path = path;
      this.exchange = exchange;
      this.body = exchange.getMessage().getBody();
      this.headers = new CaseInsensitiveMap(exchange.getMessage().getHeaders());
    }

    @Override
    public StepLocation location() {
      return path.location();
    }

    @Override
    public void attempt(Completion completion) {
      processor.process(exchange, doneSync -> completion.done(exchange.getException()));
    }

    @Override
    public void reset() {
      exchange.setException(null);
      ExchangeHelper.prepareOutToIn(exchange);
      Message message = exchange.getMessage();
      message.setBody(body);
      message.setHeaders(new CaseInsensitiveMap(headers));
      MessageHelper.resetStreamCache(message);
    }

    @Override
    public boolean failsAtOnce() {
      return inDoTry;
    }

    @Override
    public @Nullable Consumer<Completion> fallback(String partner, StepLocation of, Exception why) {
      AsyncProcessor route = path.message().feed.fallbacks().get(partner);
      if (route == null || path.isInFallback()) {
        return null;
      }
      return completion -> {
        exchange.setProperty(ExchangePropertyKey.EXCEPTION_CAUGHT, why);
        path.enter(Step.implied(of.path(), "", of.step()), exchange);
        new RetryProcessor(new StepMarker(Step.FALLBACK, null, route), false)
            .process(
                exchange,
                doneSync -> {
                  path.putOn(exchange);
                  completion.done(exchange.getException());
                });
      };
    }
  }
}
