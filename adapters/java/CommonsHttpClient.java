import org.apache.commons.httpclient.URI;
import org.apache.commons.httpclient.URIException;

/** The URI class of Commons HttpClient 3, told that its input is escaped, as the client's methods tell it. */
class Adapter extends Helpers {
    static final Class<?> REFUSAL = URIException.class;
    static final String[] OPERATIONS = {"join", "build"};

    static URI of(String text) throws Exception {
        return new URI(text, true, "UTF-8");
    }

    static Object[] parse(String input, String base) throws Exception {
        return components(base == null ? of(input) : new URI(of(base), of(input)));
    }

    /** It has no setter for the scheme, or for one part of the authority. */
    static Object[] build(String input, String component, String value) throws Exception {
        if (!fits(component, value)) return null;
        URI uri = of(input);
        switch (component) {
            case "path": uri.setPath(value); break;
            case "query": uri.setEscapedQuery("k=" + escaped(value)); break;
            case "fragment": uri.setFragment(value); break;
            default: return null;
        }
        return components(uri);
    }

    static Object[] components(URI uri) {
        char[] host = uri.getRawHost();
        return new Object[] {
            uri.getScheme(), uri.getEscapedUserinfo(), host == null ? null : new String(host), port(uri.getPort()),
            uri.getEscapedPath(), uri.getEscapedQuery(), uri.getEscapedFragment(),
            java.util.Objects.toString(uri.getEscapedURIReference(), ""),
        };
    }
}
