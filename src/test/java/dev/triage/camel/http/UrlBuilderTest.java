package dev.triage.camel.http;

import static org.assertj.core.api.Assertions.assertThat;

import dev.triage.camel.uri.UriText.Kind;
import dev.triage.camel.uri.UriText.Value;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class UrlBuilderTest {
  /** What stands between two bars is data. */
  @ParameterizedTest
  @CsvSource({
    "http://|a.example/x|, a.example",
    "http://|a.example|:8080/x, a.example",
    "http://|a.example|./x, a.example",
    "http://|a|.|example|/x, a.example",
    "http://[|::1|]:80/x, ::1",
    "http://|[::1]:80|, ::1",
    "http://|:80/x|, ''",
    "http://api.example|.other.example|/x, api.example.other.example",
    "http://api.example|@other|/x, other",
    "http://|other/|.shop.example/x, other",
    "http://|a.b|.shop.example/x,",
    "http://app-|eu|:8080/x,",
    "http://10.0.0.|5|/x,",
    "http://app:|8080|/x,",
    "http://app|/a@b.example|,",
    "http://[::1]/|x|,",
    "http://app/x,"
  })
  void dataChoosesAHostOnlyIfItCanLeaveTheAuthorsDomain(String marked, String host) {
    UrlBuilder url = new UrlBuilder();
    String[] pieces = marked.split("\\|", -1);
    for (int i = 0; i < pieces.length; i++) {
      if (i % 2 == 0) {
        url.appendWritten(pieces[i]);
      } else {
        url.append(new Value("", pieces[i], Kind.RAW), pieces[i]);
      }
    }
    assertThat(url.hostFromData()).isEqualTo(host);
  }
}
