import org.apache.xerces.util.URI;

/** The URI class of Xerces, which checks XML's system identifiers. It is told to take relative ones too. */
class Adapter extends Helpers {
    static final Class<?> REFUSAL = URI.MalformedURIException.class;
    static final String[] OPERATIONS = {"join", "build"};

    static Object[] parse(String input, String base) throws Exception {
        return components(base == null ? new URI(input, true) : new URI(new URI(base), input));
    }

    /** Its setters take URL text and check it, so a plain value is escaped first. */
    static Object[] build(String input, String component, String value) throws Exception {
        if (!fits(component, value)) return null;
        URI uri = new URI(input, true);
        switch (component) {
            case "scheme": uri.setScheme(value); break;
            case "user": case "password": uri.setUserinfo(login(uri.getUserinfo(), component, escaped(value))); break;
            case "host": uri.setHost(value); break;
            case "port": uri.setPort(Integer.parseInt(value)); break;
            case "path": // by design, this one also sets a query and a fragment
                if (value.contains("?") || value.contains("#")) return null;
                uri.setPath(value);
                break;
            case "segment": uri.appendPath(escaped(value)); break;
            case "query": uri.setQueryString("k=" + escaped(value)); break;
            case "fragment": uri.setFragment(escaped(value)); break;
            default: return null;
        }
        return components(uri);
    }

    static Object[] components(URI uri) {
        return new Object[] {
            uri.getScheme(), uri.getUserinfo(), uri.getHost(), port(uri.getPort()),
            uri.getPath(), uri.getQueryString(), uri.getFragment(), uri.toString(),
        };
    }
}
