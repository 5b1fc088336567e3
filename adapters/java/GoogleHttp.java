import com.google.api.client.http.GenericUrl;
import com.google.api.client.http.UrlEncodedParser;
import java.net.URL;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** GenericUrl of Google's HTTP client. It holds decoded values, and its query only as parameters. */
class Adapter extends Helpers {
    static final Class<?> REFUSAL = IllegalArgumentException.class;
    static final String[] OPERATIONS = {"join", "build"}, TRAITS = {"no-query"};

    /** It resolves as its client follows a redirect. */
    @SuppressWarnings("deprecation")
    static Object[] parse(String input, String base) throws Exception {
        URL joined = base == null ? null : new GenericUrl(base).toURL(input);
        Object[] values = components(joined == null ? new GenericUrl(input) : new GenericUrl(joined));
        String query = (joined == null ? new URL(input) : joined).getQuery(); // as GenericUrl gets it
        values[Reading.PARAMS] = params(query, Adapter::decode);
        return values;
    }

    static Map<String, ?> decode(String query) {
        Map<String, Object> values = new LinkedHashMap<>();
        UrlEncodedParser.parse(query, values);
        return values;
    }

    /** A record, which escapes its values as it writes them. */
    static Object[] build(String input, String component, String value) {
        GenericUrl url = new GenericUrl(input);
        if (url.getHost() == null || url.getHost().isEmpty() || !fitsRecord(component, value)) return null;
        switch (component) {
            case "scheme": url.setScheme(value); break;
            case "host": url.setHost(value); break;
            case "port": url.setPort(Integer.parseInt(value)); break;
            case "query": url.clear(); url.set("k", value); break;
            case "fragment": url.setFragment(value); break;
            case "user": case "password": // one decoded value, in which any colon may be the delimiter
                if (input.contains("%") || (component.equals("user") && value.contains(":"))) return null;
                url.setUserInfo(login(url.getUserInfo(), component, value));
                break;
            case "path":
                if (!value.startsWith("/")) return null;
                url.setRawPath(value);
                break;
            case "segment": // the parts of a rooted path start with an empty one
                url.setPathParts(withSegment(url.getPathParts() == null ? List.of("", "") : url.getPathParts(), value));
                break;
            default: return null;
        }
        return components(url);
    }

    static Object[] components(GenericUrl url) {
        return new Object[] {
            url.getScheme(), url.getUserInfo(), url.getHost(), port(url.getPort()),
            url.getRawPath(), null, url.getFragment(), url.build(), null,
        };
    }
}
