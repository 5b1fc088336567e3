import java.net.URI;
import javax.ws.rs.core.UriBuilder;
import javax.ws.rs.core.UriBuilderException;
import org.jboss.resteasy.specimpl.ResteasyUriBuilder;

/** RESTEasy's UriBuilder, read through the java.net.URI that it builds. Braces would make a template. */
class Adapter extends Helpers {
    static final Class<?> REFUSAL = IllegalArgumentException.class;
    static final String[] OPERATIONS = {"build"};

    static boolean isTemplate(String text) {
        return text.contains("{") || text.contains("}");
    }

    static URI built(UriBuilder builder, Object... values) {
        try {
            return builder.build(values);
        } catch (UriBuilderException refusal) {
            throw new Refusal(refusal.getMessage());
        }
    }

    /** That java.net.URI does not split an authority such as `a_b.example` is not the builder's doing. */
    static Object[] read(URI uri) {
        Object[] values = components(uri);
        if (uri.getHost() == null && uri.getRawAuthority() != null) {
            values[Reading.USERINFO] = values[Reading.HOST] = values[Reading.PORT] = LACKING;
        }
        return lessOpaqueQuery(values);
    }

    static Object[] parse(String input, String base) {
        return isTemplate(input) ? null : read(built(ResteasyUriBuilder.fromTemplate(input)));
    }

    /** Its setters take URL text. A plain value goes in through a template, as JAX-RS advises. */
    static Object[] build(String input, String component, String value) {
        if (isTemplate(input) || !fitsRecord(component, value)) return null;
        UriBuilder uri = ResteasyUriBuilder.fromTemplate(input);
        URI old = built(uri);
        if (old.getHost() == null) return null;
        switch (component) {
            case "scheme": uri.scheme(value); break;
            case "user": case "password": uri.userInfo(login(old.getRawUserInfo(), component, escaped(value))); break;
            case "host": uri.host(value); break;
            case "port": uri.port(Integer.parseInt(value)); break;
            case "path":
                if (isTemplate(value)) return null;
                uri.replacePath(value);
                break;
            case "segment": uri.segment("{value}"); break;
            case "query": uri.replaceQuery(null).queryParam("k", "{value}"); break;
            case "fragment": uri.fragment(escaped(value)); break;
            default: return null;
        }
        return read(built(uri, value));
    }
}
