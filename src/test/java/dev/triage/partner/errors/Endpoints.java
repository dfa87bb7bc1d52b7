package dev.triage.partner.errors;

import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.policy.Classifier;
import dev.triage.policy.Failure;
import dev.triage.policy.Verdict;
import java.time.Instant;
import java.util.List;
import javax.sql.DataSource;
import org.apache.camel.CamelContext;
import org.apache.camel.ProducerTemplate;
import org.apache.camel.impl.DefaultCamelContext;

/** Sends through Camel's real producers, and gives the verdict on what they throw. */
final class Endpoints implements AutoCloseable {
  private final CamelContext camel = new DefaultCamelContext();
  private final ProducerTemplate producers;
  private int databases;

  Endpoints() {
    camel.start();
    producers = camel.createProducerTemplate();
  }

  /** As {@code transient, did not act}. */
  static String verdictOn(Throwable thrown) {
    Failure failure = new Failure("", "", null, Exceptions.describe(thrown));
    Verdict verdict = Classifier.classify(List.of(), failure, false, Instant.EPOCH);
    return verdict.bucket() + (verdict.mayHaveActed() ? ", may have acted" : ", did not act");
  }

  String verdictOnSending(String uri, Object body) {
    Exception thrown = producers.send(uri, it -> it.getMessage().setBody(body)).getException();
    assertThat(thrown).as("the failure of %s", uri).isNotNull();
    return verdictOn(thrown);
  }

  String verdictOnSql(DataSource database, String statement) {
    return verdictOnSending(sql(database, statement), "");
  }

  /** The URI of an endpoint, to which more options may be added. */
  String sql(DataSource database, String statement) {
    String name = "database" + ++databases;
    camel.getRegistry().bind(name, database);
    return "sql:" + statement + "?dataSource=#" + name;
  }

  @Override
  public void close() {
    camel.stop();
  }
}
