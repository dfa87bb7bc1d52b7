package dev.triage.console;

import static org.awaitility.Awaitility.await;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.assertj.core.api.Assertions;
import org.awaitility.core.ConditionFactory;
import org.openqa.selenium.By;
import org.openqa.selenium.OutputType;
import org.openqa.selenium.WebDriverException;
import org.openqa.selenium.WebElement;
import org.openqa.selenium.WindowType;
import org.openqa.selenium.chrome.ChromeDriver;
import org.openqa.selenium.chrome.ChromeDriverService;
import org.openqa.selenium.chrome.ChromeOptions;
import org.openqa.selenium.logging.LogEntry;

/** Headless Chromium from PATH, driven by what a person sees. It downloads nothing. */
final class Browser implements AutoCloseable {
  /** The console's own timers run, but it asks for news ten times as often. */
  private static final String QUICK_REFRESH =
      """
      const later = setTimeout;
      window.setTimeout = (work, millis) => later(work, millis === 2000 ? 200 : millis);
      """;

  static final int DESKTOP = 1280;
  static final int PHONE = 390;
  private static final int HEIGHT = 900;

  final ChromeDriver driver;

  Browser(Path profile) {
    ChromeOptions options =
        new ChromeOptions()
            .setBinary(onPath("chromium"))
            .addArguments(
                "--headless",
                "--hide-scrollbars",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
                "--user-data-dir=" + profile);
    if (System.getProperty("user.name").equals("root")) {
      options.addArguments("--no-sandbox");
    }
    driver =
        new ChromeDriver(
            new ChromeDriverService.Builder().usingDriverExecutable(onPath("chromedriver")).build(),
            options);
    prepareTab();
  }

  private void prepareTab() {
    driver.executeCdpCommand(
        "Page.addScriptToEvaluateOnNewDocument", Map.of("source", QUICK_REFRESH));
    screen(DESKTOP, HEIGHT);
  }

  /** Leaves one empty tab, with no history. */
  void reset() {
    var old = driver.getWindowHandles();
    String fresh = driver.switchTo().newWindow(WindowType.TAB).getWindowHandle();
    old.forEach(tab -> driver.switchTo().window(tab).close());
    driver.switchTo().window(fresh);
    prepareTab();
  }

  private static File onPath(String program) {
    return Stream.of(System.getenv("PATH").split(File.pathSeparator, -1))
        .map(folder -> new File(folder, program))
        .filter(File::canExecute)
        .findFirst()
        .orElseThrow(() -> new IllegalStateException(program + " is not on PATH"));
  }

  private static ConditionFactory soon() {
    return await()
        .atMost(Duration.ofSeconds(45))
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        .pollInterval(Duration.ofMillis(50))
        .ignoreExceptionsInstanceOf(WebDriverException.class);
  }

  void screen(int width, int height) {
    driver.executeCdpCommand(
        "Emulation.setDeviceMetricsOverride",
        Map.of("width", width, "height", height, "deviceScaleFactor", 1, "mobile", false));
  }

  void sees(String... texts) {
    soon().untilAsserted(() -> Assertions.assertThat(text("body")).contains(texts));
  }

  String text(String selector) {
    return driver.findElement(By.cssSelector(selector)).getText();
  }

  int count(String selector) {
    return driver.findElements(By.cssSelector(selector)).size();
  }

  /** The first link or button whose text starts so, in the dialog if one is open. */
  void click(String label) {
    clickBeside("", label);
  }

  /** As {@link #click}, in the row or list item that holds the other text. */
  void clickBeside(String neighbour, String label) {
    String row =
        neighbour.isEmpty() ? "" : "//*[self::tr or self::li][contains(., '" + neighbour + "')]";
    String target = "//*[self::a or self::button][starts-with(., '" + label + "')]";
    soon()
        .untilAsserted(
            () -> {
              String scope =
                  driver.findElements(By.cssSelector("dialog[open]")).isEmpty() ? "" : "//dialog";
              driver.findElement(By.xpath(scope + row + target)).click();
            });
  }

  WebElement find(String selector) {
    return soon()
        .until(() -> driver.findElement(By.cssSelector(selector)), WebElement::isDisplayed);
  }

  void type(String selector, String text) {
    WebElement field = find(selector);
    field.clear();
    field.sendKeys(text);
  }

  /** Script errors and breaches of the content security policy. */
  List<String> errors() {
    return driver.manage().logs().get("browser").getAll().stream()
        .map(LogEntry::getMessage)
        .filter(message -> !message.contains("Failed to load resource"))
        .toList();
  }

  /** With PICTURES set in the environment, saves the page at two widths in target/screenshots. */
  void picture(String name) throws IOException {
    if (System.getenv("PICTURES") != null) {
      picture(name + "-phone", PHONE);
      picture(name, DESKTOP);
      screen(DESKTOP, HEIGHT);
    }
  }

  private void picture(String name, int width) throws IOException {
    screen(width, HEIGHT);
    if (driver.findElements(By.cssSelector("dialog[open]")).isEmpty()) {
      long height = (Long) driver.executeScript("return document.documentElement.scrollHeight");
      screen(width, (int) Math.min(height, 4 * HEIGHT));
    }
    Path folder = Files.createDirectories(Path.of("target/screenshots"));
    Files.write(folder.resolve(name + ".png"), driver.getScreenshotAs(OutputType.BYTES));
  }

  @Override
  public void close() {
    driver.quit();
  }
}
