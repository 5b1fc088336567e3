import java.net.URLEncoder;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.regex.Pattern;

/** What the adapters of libraries outside the JDK have in common. */
class Helpers extends Library {
    static final Pattern IPV6 = Pattern.compile("(?is)[0-9a-f:.]{0,45}(::|(:[0-9a-f]{1,4}){6})[0-9a-f:.]{0,45}(%.*)?");
    static final Pattern SCHEME = Pattern.compile("[A-Za-z][A-Za-z0-9+.-]*");
    static final Pattern HOST = Pattern.compile("[\\p{L}\\d_.-]+|\\[[0-9A-Fa-f:.]+]");
    static final Pattern NUMBER = Pattern.compile("[0-9]{1,9}");

    static String bracketed(String host) {
        return host != null && host.contains(":") && IPV6.matcher(host).matches() ? "[" + host + "]" : host;
    }

    /** An opaque part, as in `app:x?k=v`, is one string, so nothing tells its path from its query. */
    static Object[] lessOpaqueQuery(Object[] values) {
        if (values[Reading.PATH] != null && values[Reading.PATH].toString().contains("?")) {
            values[Reading.PATH] = values[Reading.QUERY] = LACKING;
            values[Reading.PARAMS] = null;
        }
        return values;
    }

    /** Whether a setter can be given the value at all: a port is a number, and text has a UTF-8 form. */
    static boolean fits(String component, String value) {
        if (component.equals("port")) return NUMBER.matcher(value).matches();
        return StandardCharsets.UTF_8.newEncoder().canEncode(value);
    }

    /** A record checks nothing, so its caller must give valid text where there are no escapes. */
    static boolean fitsRecord(String component, String value) {
        if (component.equals("scheme")) return SCHEME.matcher(value).matches();
        if (component.equals("host")) return HOST.matcher(value).matches();
        return fits(component, value) && !(component.equals("port") && value.length() > 5);
    }

    static String escaped(String value) {
        return URLEncoder.encode(value, StandardCharsets.UTF_8).replace("+", "%20");
    }

    /** For a setter of the whole userinfo: that, with a new user or password. */
    static String login(String userinfo, String component, String text) {
        String[] old = (userinfo == null ? "" : userinfo).split(":", 2);
        if (component.equals("password")) return old[0] + ":" + text;
        return old.length == 2 ? text + ":" + old[1] : text;
    }

    /** The new segment takes the place of the empty one that stands for a trailing slash. */
    static List<String> withSegment(List<String> segments, String value) {
        List<String> longer = new ArrayList<>(segments);
        int last = longer.size() - 1;
        if (last >= 0 && longer.get(last).isEmpty()) longer.remove(last);
        longer.add(value);
        return longer;
    }

    /** Piece by piece, because a map forgets the order. Null if the decoder refuses the query. */
    static List<List<?>> params(String query, Function<String, Map<String, ?>> decoder) {
        List<List<?>> pairs = new ArrayList<>();
        if (query == null) return pairs;
        try {
            for (String piece : query.split("&")) {
                for (Map.Entry<String, ?> entry : decoder.apply(piece).entrySet()) {
                    for (Object value : (Collection<?>) entry.getValue()) pairs.add(Arrays.asList(entry.getKey(), value));
                }
            }
        } catch (IllegalArgumentException refusal) {
            return null;
        }
        return pairs;
    }
}
