package dev.triage.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TenantSettingsTest {
  private static final String PARTNERS =
      """
      partners:
        any: { url: "*", probe: /up }
        tls: { url: "https://*/" }
        shops: { url: "https://*.shop.example/" }
        admin: { url: "https://*.shop.example/admin/", tenant: "${header.t}" }
        eu: { url: "https://*.eu.shop.example" }
        staff: { url: "https://*.shop.example:8443" }
        big: { url: "https://big.shop.example" }
        crm: { url: "https://crm.example", tenant: "${header.t}" }
      """;

  @TempDir Path routes;

  private Config load(String yaml) throws IOException {
    Files.writeString(routes.resolve("triage.yaml"), yaml);
    return Config.load(routes, Map.of());
  }

  @ParameterizedTest
  @CsvSource({
    "https://a.shop.example/x,               shops",
    "https://A.b.Shop.example:443,           shops",
    "https://a.shop.example/admin/x,         admin",
    "https://a.shop.example/admin/../x,      shops",
    "https://a.eu.shop.example/admin/x,      eu",
    "https://a.shop.example:8443/admin/x,    staff",
    "https://big.shop.example/admin/x,       big",
    "https://shop.example/,                  tls",
    "https://ashop.example/,                 tls",
    "https://.shop.example/,                 tls",
    "https://a.shop.example.net/,            tls",
    "https://a.shop.example:444/,            tls",
    "https://a.shop.example@b.example/,      tls",
    "https://b.example/a.shop.example,       tls",
    "https://b.example#a.shop.example,       tls",
    "https://b.example?a.shop.example,       tls",
    "https://b.example%2f.shop.example/,     tls",
    "https://b.example\\.shop.example/,      tls",
    "https://b.example:1.shop.example/,      tls",
    "http://a.shop.example/,                 any",
    "sql:select * from t,                    sql"
  })
  void theClosestHostWinsAndThenTheLongestPath(String uri, String partner) throws IOException {
    assertThat(load(PARTNERS).partnerFor(uri).name()).isEqualTo(partner);
  }

  @ParameterizedTest
  @CsvSource({
    "http://[::1]:81/x?y,              , [::1]:81,         http://[::1]:81/up",
    "https://me:pw@B.example:443/x,    , b.example,        https://b.example/",
    "https://a.shop.example/admin/x,  7, a.shop.example/7, https://a.shop.example/admin/",
    "https://a.eu.shop.example/x,      , a.eu.shop.example, https://a.eu.shop.example",
    "https://crm.example/x,           7, 7,                https://crm.example"
  })
  void aCallHasATenantWhoseNameLeadsBackToIt(String uri, String value, String name, String probe)
      throws IOException {
    PartnerConfig partner = load(PARTNERS).partnerFor(uri);
    Tenant tenant = partner.tenantAt(uri, value);
    assertThat(tenant).hasToString(name).isEqualTo(partner.tenantNamed(name));
    assertThat(partner.tenantNamed(name + "/more")).isNull();
    assertThat(partner.probeUrlFor(uri)).isEqualTo(probe);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "", ".", "..", "../a", "a/b", "/a", "a\\b", "c:a", ".a", "a b", "a\n", "a\0", "*", "%2e",
        "é"
      })
  void aTenantIsNeverAPath(String text) {
    Secret file = new Secret.InFile(Path.of("secrets/{tenant}"), new Place(routes, 0));
    assertThatIllegalArgumentException().isThrownBy(() -> file.of(new Tenant(null, text)));
    assertThatIllegalArgumentException().isThrownBy(() -> file.of(new Tenant(text, null)));
  }

  @Test
  void aTenantPicksItsUserAndItsFile() throws IOException {
    Config config =
        load(
            "partners: {p: {url: '*', auth: {basic: {user: 'u-{tenant}', password-file: 'keys/{tenant}.txt'}}}}");
    Files.writeString(Files.createDirectory(routes.resolve("keys")).resolve("a.example.txt"), "pw");
    var auth = (Auth.Basic) config.partners().get(0).auth().of(new Tenant("a.example", null));
    assertThat(auth.user() + ":" + auth.secret().read()).isEqualTo("u-a.example:pw");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
      url: '*', auth: {bearer: s}                                  | any host that a sender names
      url: 'https://*/', auth: {bearer-file: f}                    | any host that a sender names
      url: '*', tenant: '${header.t}', auth: {bearer-file: f}      | any host that a sender names
      url: 'http://h', auth: {bearer-file: '{tenant}'}             | has no tenants
      url: 'http://*.h', auth: {basic: {user: '{tenant}', password: p}} | its secret is shared
      url: 'http://*.h', tls: {certificate: '{tenant}.pem'}        | share its certificates
      url: 'https://a.*.example'                                   | only for the start of a host
      url: 'https://*shop.example'                                 | only for the start of a host
      url: 'https://*:8443'                                        | only for the start of a host
      url: 'http://h', tenant: acme                                | the same for every message
      """)
  void aMistakeIsRefused(String keys, String message) {
    assertThatThrownBy(() -> load("partners: {p: {" + keys + "}}"))
        .isInstanceOf(ConfigException.class)
        .hasMessageContainingAll("triage.yaml:1: ", message);
  }
}
