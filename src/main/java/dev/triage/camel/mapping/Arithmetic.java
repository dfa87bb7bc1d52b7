package dev.triage.camel.mapping;

import static com.schibsted.spt.data.jslt.parser.JsltParserTreeConstants.JJTADDITIVEEXPR;
import static com.schibsted.spt.data.jslt.parser.JsltParserTreeConstants.JJTMULTIPLICATIVEEXPR;

import com.schibsted.spt.data.jslt.JsltException;
import com.schibsted.spt.data.jslt.impl.Location;
import com.schibsted.spt.data.jslt.parser.JsltParser;
import com.schibsted.spt.data.jslt.parser.JsltParserConstants;
import com.schibsted.spt.data.jslt.parser.ParseException;
import com.schibsted.spt.data.jslt.parser.SimpleNode;
import com.schibsted.spt.data.jslt.parser.Token;
import com.schibsted.spt.data.jslt.parser.TokenMgrError;
import java.io.StringReader;
import java.util.Map;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Rewrites a template's operators and decimal literals as calls to {@link ExactFunctions}, keeping
 * every token on its line.
 *
 * <p>JSLT computes in doubles, where 19.99 * 3 is 59.96999999999999. Its functions can be replaced,
 * but not its operators.
 */
final class Arithmetic {
  private static final Map<String, String> FUNCTIONS =
      Map.of("+", "exact-plus", "-", "exact-minus", "*", "exact-times", "/", "exact-divide");

  private Arithmetic() {}

  /** The library's parser keeps its tree to itself and its subclasses. */
  private static final class Tree extends JsltParser {
    Tree(String template) {
      super(new StringReader(template));
    }

    SimpleNode root(boolean imported) throws ParseException {
      if (imported) {
        Module();
      } else {
        Start();
      }
      return (SimpleNode) jjtree.rootNode();
    }
  }

  static String madeExact(String name, String template, boolean imported) {
    SimpleNode root;
    try {
      root = new Tree(template).root(imported);
    } catch (ParseException e) {
      Token found = e.currentToken.next;
      String what = found.kind == JsltParserConstants.EOF ? "end" : "`" + found.image + "`";
      throw new JsltException(
          "unexpected " + what + ". Look for a missing comma, quote or bracket before it",
          new Location(name, found.beginLine, found.beginColumn));
    } catch (TokenMgrError e) {
      Matcher line = Pattern.compile("line (\\d+)").matcher(String.valueOf(e.getMessage()));
      throw new JsltException(
          "a character that JSLT does not allow here. Text goes in \"double quotes\"",
          new Location(name, line.find() ? Integer.parseInt(line.group(1)) : 0, 0));
    }
    for (Token token = root.jjtGetFirstToken(); token != null; token = token.next) {
      if (token.kind == JsltParserConstants.DECIMAL) {
        token.image = "number(\"" + token.image + "\")";
      }
    }
    replaceOperators(root);
    return text(root.jjtGetFirstToken());
  }

  /** Inner expressions go first, so that each call is wrapped around those within it. */
  private static void replaceOperators(SimpleNode node) {
    for (int i = 0; i < node.jjtGetNumChildren(); i++) {
      replaceOperators(child(node, i));
    }
    if (node.getId() == JJTADDITIVEEXPR || node.getId() == JJTMULTIPLICATIVEEXPR) {
      Token first = node.jjtGetFirstToken();
      for (int i = 1; i < node.jjtGetNumChildren(); i += 2) {
        Token operator = child(node, i).jjtGetFirstToken();
        first.image = Objects.requireNonNull(FUNCTIONS.get(operator.image)) + "(" + first.image;
        operator.image = ",";
        child(node, i + 1).jjtGetLastToken().image += ")";
      }
    }
  }

  private static SimpleNode child(SimpleNode node, int index) {
    return (SimpleNode) node.jjtGetChild(index);
  }

  private static String text(Token first) {
    StringBuilder text = new StringBuilder();
    int line = 1;
    for (Token token = first; token != null; token = token.next) {
      text.append("\n".repeat(Math.max(0, token.beginLine - line))).append(token.image).append(' ');
      line = token.endLine;
    }
    return text.toString();
  }
}
