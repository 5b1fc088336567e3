import java.net.URI;
import java.net.URISyntaxException;

/** java.net.URI, through its raw accessors. */
class Adapter extends Library {
    static final Class<?> REFUSAL = URISyntaxException.class;
    static final String[] OPERATIONS = {"join", "build"};

    static Object[] parse(String input, String base) throws Exception {
        return components(base == null ? new URI(input) : new URI(base).resolve(new URI(input)));
    }

    /** Through the constructor that takes all the components, and quotes what is illegal in them. */
    static Object[] build(String input, String component, String value) throws Exception {
        URI uri = new URI(input);
        // It takes no other authority, and the other components would lose "%2F" against "/".
        if (uri.getHost() == null || input.contains("%")) return null;
        String scheme = uri.getScheme(), userinfo = uri.getUserInfo(), host = uri.getHost();
        String path = uri.getPath(), query = uri.getQuery(), fragment = uri.getFragment();
        String[] login = (userinfo == null ? "" : userinfo).split(":", 2);
        int port = uri.getPort();
        // It takes a whole userinfo and a whole query, and leaves their delimiters and escapes alone.
        String notPlain = null;
        switch (component) {
            case "scheme": scheme = value; break;
            case "host": host = value; break;
            case "path": path = value; break;
            case "user": userinfo = login.length == 2 ? value + ":" + login[1] : value; notPlain = "%:"; break;
            case "password": userinfo = login[0] + ":" + value; notPlain = "%"; break;
            case "query": query = "k=" + value; notPlain = "%&+"; break;
            case "fragment": fragment = value; notPlain = "%"; break;
            case "port":
                if (!value.matches("[0-9]{1,9}")) return null;
                port = Integer.parseInt(value);
                break;
            default: return null;
        }
        if (notPlain != null && value.matches("(?s).*[" + notPlain + "\\p{Cs}].*")) return null;
        return components(new URI(scheme, userinfo, host, port, path, query, fragment));
    }
}
