package dev.triage.sandbox;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.triage.config.ConfigException;
import dev.triage.config.PartnerConfig;
import dev.triage.config.Secret;
import dev.triage.partner.PartnerAccess;
import dev.triage.partner.PartnerHttpClient.RequestContext;
import dev.triage.partner.PublicOnlyResolver;
import java.io.IOException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.IntFunction;
import org.apache.hc.client5.http.SystemDefaultDnsResolver;
import org.apache.hc.client5.http.classic.ExecChain;
import org.apache.hc.core5.http.ClassicHttpRequest;
import org.apache.hc.core5.http.ClassicHttpResponse;
import org.apache.hc.core5.http.ContentType;
import org.apache.hc.core5.http.Header;
import org.apache.hc.core5.http.HttpException;
import org.apache.hc.core5.http.io.entity.ByteArrayEntity;
import org.apache.hc.core5.http.io.entity.EntityUtils;
import org.apache.hc.core5.http.message.BasicClassicHttpResponse;
import org.apache.hc.core5.net.InetAddressUtils;

/** Answers a feed's HTTP requests where the client would open a connection. */
record ScriptedHttp(Scripts scripts) implements PartnerAccess {
  /** Judges a host as production does, but looks up no name: it finds no address to refuse. */
  private static final PublicOnlyResolver PUBLIC_ONLY =
      new PublicOnlyResolver(
          new SystemDefaultDnsResolver() {
            @Override
            public InetAddress[] resolve(String host) throws UnknownHostException {
              boolean literal = InetAddressUtils.isIPv4(host) || host.contains(":");
              return literal ? super.resolve(host) : new InetAddress[0];
            }
          });

  @Override
  public boolean isReal(PartnerConfig partner) {
    return scripts.isReal(partner.name());
  }

  @Override
  public String read(PartnerConfig partner, Secret secret) {
    try {
      return secret.read();
    } catch (ConfigException missing) {
      if (isReal(partner)) {
        throw missing;
      }
      return StandInVariables.SECRET;
    }
  }

  @Override
  public void beforeCall(IntFunction<String> masked) {
    scripts.describeNextCall(masked);
  }

  @Override
  public ClassicHttpResponse send(ClassicHttpRequest sent, ExecChain.Scope scope, ExecChain network)
      throws IOException, HttpException {
    Request request = read(sent);
    RequestContext context = (RequestContext) scope.clientContext;
    if (context.isPublicOnly()) {
      PUBLIC_ONLY.check(scope.route.getTargetHost().getHostName());
    }
    Reply reply = scripts.replyTo(request);
    if (reply == null) {
      return network.proceed(sent, scope);
    }
    if (reply.kind != Reply.Kind.REFUSED) {
      context.markConnected();
    }
    try {
      scripts.play(request, reply);
    } catch (IOException | RuntimeException e) {
      throw e;
    } catch (Exception e) {
      throw new IOException(e);
    }
    return response(request, reply);
  }

  private Request read(ClassicHttpRequest sent) throws IOException {
    Map<String, String> headers = new LinkedHashMap<>();
    for (Header header : sent.getHeaders()) {
      headers.merge(header.getName(), header.getValue(), (first, next) -> first + ", " + next);
    }
    byte[] body =
        sent.getEntity() == null ? new byte[0] : EntityUtils.toByteArray(sent.getEntity());
    String url = sent.getScheme() + "://" + sent.getAuthority() + sent.getPath();
    return scripts.request(sent.getMethod(), url, headers, body);
  }

  private ClassicHttpResponse response(Request request, Reply reply) {
    ClassicHttpResponse response = new BasicClassicHttpResponse(reply.status);
    reply.headers.forEach(response::addHeader);
    byte[] body;
    if (reply.content == null || request.method().equals("HEAD")) {
      body = new byte[0];
    } else if (reply.content instanceof String text) {
      Header type = response.getFirstHeader("Content-Type");
      ContentType parsed = type == null ? null : ContentType.parseLenient(type.getValue());
      body = text.getBytes(ContentType.getCharset(parsed, UTF_8));
    } else if (reply.content instanceof byte[] bytes) {
      body = bytes;
    } else {
      String type = reply.content.getClass().getName();
      throw scripts.mistake(
          request, "has a " + type + " as a body. Give a String or a byte[].", null);
    }
    response.setEntity(new ByteArrayEntity(body, null));
    return response;
  }
}
