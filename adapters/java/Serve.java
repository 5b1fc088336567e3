import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.util.StringJoiner;

class Reading {
    static final String[] FIELDS = {
        "scheme", "userinfo", "host", "port", "path", "query", "fragment", "href",
    };

    /** ASCII, so that no encoding of stdout can alter it. */
    static String quote(Object value) {
        if (value == null) return "null";
        StringBuilder out = new StringBuilder("\"");
        for (char c : value.toString().toCharArray()) {
            if (c == '"' || c == '\\') out.append('\\').append(c);
            else if (c >= ' ' && c <= '~') out.append(c);
            else out.append("\\u").append(Integer.toHexString(0x10000 | c), 1, 5);
        }
        return out.append('"').toString();
    }

    static String ok(Object[] values) {
        StringJoiner out = new StringJoiner(",", "{\"outcome\":\"ok\",", "}");
        for (int n = 0; n < FIELDS.length; n++) out.add('"' + FIELDS[n] + "\":" + quote(values[n]));
        return out.toString();
    }

    /** `build` is empty, or a component and the value to give it. */
    static String of(String input, String base, String... build) {
        try {
            if (build.length == 0) return ok(Adapter.parse(input, base));
            Object[] built = Adapter.build(input, build[0], build[1]);
            if (built == null) return "{\"outcome\":\"abstain\",\"error\":\"its API has no such operation\"}";
            String again = of((String) built[FIELDS.length - 1], null);
            return again.substring(0, again.length() - 1) + ",\"built\":" + ok(built) + "}";
        } catch (Throwable error) {
            String outcome = Adapter.REFUSAL.isInstance(error) ? "reject" : "crash";
            String message = error.getClass().getSimpleName() + ": " + error.getMessage();
            return "{\"outcome\":" + quote(outcome) + ",\"error\":" + quote(message) + "}";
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

    public static void main(String[] args) throws Exception {
        System.out.println("{\"protocol\":1,\"name\":" + Reading.quote(args[0])
            + ",\"version\":" + Reading.quote(args[1])
            + ",\"capabilities\":[\"join\",\"build\",\"nul\",\"surrogates\"]}");
        BufferedReader requests = new BufferedReader(new InputStreamReader(System.in, "UTF-8"));
        while ((line = requests.readLine()) != null) {
            String head = line.substring(0, at = line.indexOf(',')); // up to the end of "seq"
            StringJoiner reply = new StringJoiner(",", head + ",\"readings\":[", "]}");
            while (line.indexOf("\"input\"", at) >= 0) reply.add(readCase());
            System.out.println(reply);
        }
    }
}
