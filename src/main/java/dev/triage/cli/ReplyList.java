package dev.triage.cli;

import dev.triage.cli.support.CommandException;
import dev.triage.sandbox.Reply;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Reads the values of {@code try --replies}. */
final class ReplyList {
  /** A status or a word, its headers, and then a comma, a body or the end. */
  private static final Pattern REPLY =
      Pattern.compile(
          "(?s)\\G\\s*+([2-5]\\d\\d|timeout|refused|disconnected)((?:;[\\w-]++=[^;,\\s]*+)*+)"
              + "(?:\\s*+,|\\s*+\\z|\\s++(.++))");

  private ReplyList() {}

  /** A 2xx with no body of its own gets {@code successBody}. */
  static List<Reply> parse(List<String> values, String successBody) {
    List<Reply> replies = new ArrayList<>();
    for (String value : values) {
      Matcher found = REPLY.matcher(value);
      do {
        if (!found.find()) {
          throw CommandException.usage(
              "--replies cannot read '%s'. Write statuses from 200 to 599, timeout, refused or disconnected, as in '503,429;Retry-After=30,400 Unknown SKU'."
                  .formatted(value));
        }
        replies.add(replyOf(found, successBody));
      } while (found.end() < value.length());
    }
    return replies;
  }

  private static Reply replyOf(Matcher found, String successBody) {
    String word = found.group(1);
    Reply reply =
        switch (word) {
          case "timeout" -> Reply.timeout();
          case "refused" -> Reply.refused();
          case "disconnected" -> Reply.disconnected();
          default -> Reply.status(Integer.parseInt(word));
        };
    String body = found.group(3) == null && word.startsWith("2") ? successBody : found.group(3);
    try {
      for (String header : found.group(2).split(";", -1)) {
        String[] sides = header.split("=", 2);
        reply = sides.length < 2 ? reply : reply.header(sides[0], sides[1]);
      }
      return body == null ? reply : reply.body(body);
    } catch (IllegalArgumentException e) {
      throw CommandException.usage("--replies: " + e.getMessage());
    }
  }
}
