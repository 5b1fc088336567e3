import java.net.MalformedURLException;
import java.net.URL;

/** java.net.URL. Never compare one or put it in a set: that looks its host up in DNS. */
class Adapter extends Library {
    static final Class<?> REFUSAL = MalformedURLException.class;
    static final String[] OPERATIONS = {"join", "build"};

    @SuppressWarnings("deprecation")
    static Object[] parse(String input, String base) throws Exception {
        return components(base == null ? new URL(input) : new URL(new URL(base), input));
    }

    /** Through the constructor of a protocol, a host, a port and the rest. It takes no userinfo. */
    @SuppressWarnings("deprecation")
    static Object[] build(String input, String component, String value) throws Exception {
        if (!component.matches("scheme|host|port")) return null;
        URL url = new URL(input);
        if (url.getUserInfo() != null || url.getHost() == null || url.getHost().isEmpty()) return null;
        String protocol = url.getProtocol(), host = url.getHost();
        int port = url.getPort();
        // Its documentation leaves it to the caller to give a valid host.
        if (component.equals("host") && value.matches("[\\p{L}\\d_.-]+|\\[[0-9A-Fa-f:.]+]")) host = value;
        else if (component.equals("port") && value.matches("[0-9]{1,5}")) port = Integer.parseInt(value);
        else if (component.equals("scheme")) protocol = value;
        else return null;
        String file = url.getRef() == null ? url.getFile() : url.getFile() + "#" + url.getRef();
        return components(new URL(protocol, host, port, file));
    }

    static Object[] components(URL url) {
        return new Object[] {
            url.getProtocol(), url.getUserInfo(), url.getHost(), port(url.getPort()),
            url.getPath(), url.getQuery(), url.getRef(), url.toExternalForm(),
        };
    }
}
