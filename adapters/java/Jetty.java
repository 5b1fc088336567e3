import org.eclipse.jetty.http.HttpURI;
import org.eclipse.jetty.util.MultiMap;
import org.eclipse.jetty.util.URIUtil;
import org.eclipse.jetty.util.UrlEncoded;

/** Jetty's HttpURI. */
class Adapter extends Helpers {
    static final Class<?> REFUSAL = IllegalArgumentException.class;
    static final String[] OPERATIONS = {"build"};

    static {
        System.setProperty("org.eclipse.jetty.util.log.announce", "false");
        System.setProperty("org.eclipse.jetty.LEVEL", "OFF");
    }

    static Object[] parse(String input, String base) {
        return components(new HttpURI(input));
    }

    /** A record. It has no setter for the userinfo or the fragment. */
    static Object[] build(String input, String component, String value) {
        HttpURI uri = new HttpURI(input);
        if (uri.getHost() == null || !fitsRecord(component, value)) return null;
        switch (component) {
            case "scheme": uri.setScheme(value); break;
            case "host": uri.setAuthority(value, uri.getPort()); break;
            case "port": uri.setAuthority(uri.getHost(), Integer.parseInt(value)); break;
            case "query": uri.setQuery("k=" + UrlEncoded.encodeString(value)); break;
            case "path":
                if (!value.startsWith("/")) return null;
                uri.setPath(URIUtil.encodePath(value));
                break;
            default: return null;
        }
        return components(uri);
    }

    static MultiMap<String> decode(String query) {
        MultiMap<String> values = new MultiMap<>();
        UrlEncoded.decodeUtf8To(query, values); // as decodeQueryTo does
        return values;
    }

    static Object[] components(HttpURI uri) {
        return new Object[] {
            uri.getScheme(), uri.getUser(), uri.getHost(), port(uri.getPort()), uri.getPath(),
            uri.getQuery(), uri.getFragment(), uri.toString(), params(uri.getQuery(), Adapter::decode),
        };
    }
}
