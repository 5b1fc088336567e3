import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.StringJoiner;

class Reading {
    static final String[] FIELDS = {
        "scheme", "userinfo", "host", "port", "path", "query", "fragment", "href", "params",
    };
    static final int USERINFO = 1, HOST = 2, PORT = 3, PATH = 4, QUERY = 5, HREF = 7, PARAMS = 8;
    static final String ABSTENTION = "{\"outcome\":\"abstain\",\"error\":\"its API has no such operation\"}";

    /** JSON in ASCII, so that no encoding of stdout can alter it. */
    static String quote(Object value) {
        if (value == null) return "null";
        if (value instanceof Iterable) {
            StringJoiner items = new StringJoiner(",", "[", "]");
            for (Object item : (Iterable<?>) value) items.add(quote(item));
            return items.toString();
        }
        StringBuilder out = new StringBuilder("\"");
        for (char c : value.toString().toCharArray()) {
            if (c == '"' || c == '\\') out.append('\\').append(c);
            else if (c >= ' ' && c <= '~') out.append(c);
            else out.append("\\u").append(Integer.toHexString(0x10000 | c), 1, 5);
        }
        return out.append('"').toString();
    }

    /** `values` are in the order of FIELDS, and may stop early. */
    static String ok(Object[] values) {
        StringBuilder out = new StringBuilder(256).append("{\"outcome\":\"ok\"");
        StringJoiner refused = new StringJoiner(",", ",\"refused\":[", "]").setEmptyValue("");
        StringJoiner lacks = new StringJoiner(",", ",\"lacks\":[", "]").setEmptyValue("");
        for (int n = 0; n < FIELDS.length; n++) {
            Object value = n < values.length ? values[n] : null;
            StringJoiner gap = value == Library.REFUSED ? refused : value == Library.LACKING ? lacks : null;
            if (gap != null) gap.add(quote(FIELDS[n]));
            out.append(",\"").append(FIELDS[n]).append("\":").append(quote(gap == null ? value : null));
        }
        return out.append(refused).append(lacks).append('}').toString();
    }

    /** `build` is empty, or a component and the value to give it. */
    static String of(String input, String base, String... build) {
        try {
            Object[] values = build.length == 0 ? Adapter.parse(input, base) : Adapter.build(input, build[0], build[1]);
            if (values == null) return ABSTENTION;
            if (build.length == 0) return ok(values);
            String again = of((String) values[HREF], null);
            return again.substring(0, again.length() - 1) + ",\"built\":" + ok(values) + "}";
        } catch (Throwable error) {
            boolean isRefusal = error instanceof Library.Refusal || Adapter.REFUSAL.isInstance(error);
            String message = error.getClass().getSimpleName() + ": " + error.getMessage();
            return "{\"outcome\":" + quote(isRefusal ? "reject" : "crash") + ",\"error\":" + quote(message) + "}";
        }
    }
}

// The protocol loop.
class Main {
    static String line;
    static int at;

    /** Java has no JSON reader. This finds the next key, and reads its string or null. */
    static String next(String key) {
        at = line.indexOf(':', line.indexOf(key, at)) + 1;
        while (line.charAt(at) == ' ') at++;
        if (line.charAt(at++) != '"') return null;
        StringBuilder text = new StringBuilder();
        for (char c; (c = line.charAt(at++)) != '"'; text.append(c)) {
            if (c != '\\') continue;
            c = line.charAt(at++);
            if (c == 'u') c = (char) Integer.parseInt(line.substring(at, at += 4), 16);
            else c = "\b\f\n\r\t\"\\/".charAt("bfnrt\"\\/".indexOf(c));
        }
        return text.toString();
    }

    static String readCase() {
        String input = next("\"input\""), base = next("\"base\"");
        while (line.charAt(at) != '"' && line.charAt(at) != '}') at++; // to the key "build", if it follows
        if (line.charAt(at) == '}') return Reading.of(input, base);
        return Reading.of(input, null, next("\"component\""), next("\"value\""));
    }

    /** In one write, where println would make one for every few kilobytes. */
    static void send(String message) throws Exception {
        System.out.write((message + "\n").getBytes("UTF-8"));
        System.out.flush();
    }

    public static void main(String[] args) throws Exception {
        StringJoiner capabilities = new StringJoiner(",", "[", "]").add("\"nul\",\"surrogates\"");
        for (String operation : Adapter.OPERATIONS) capabilities.add(Reading.quote(operation));
        send("{\"protocol\":1,\"name\":" + Reading.quote(args[0]) + ",\"version\":" + Reading.quote(args[1])
            + ",\"capabilities\":" + capabilities + ",\"shape\":" + Reading.quote(Adapter.SHAPE)
            + ",\"traits\":" + Reading.quote(java.util.Arrays.asList(Adapter.TRAITS)) + "}");
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        while ((line = requests.readLine()) != null) {
            String head = line.substring(0, at = line.indexOf(',')); // up to the end of "seq"
            StringJoiner reply = new StringJoiner(",", head + ",\"readings\":[", "]}");
            while (line.indexOf("\"input\"", at) >= 0) reply.add(readCase());
            send(reply.toString());
        }
    }
}
