using System;
using System.Collections.Generic;
using System.Text;
using System.Text.RegularExpressions;

static class Readings {
    static readonly string[] Names = { "scheme", "userinfo", "host", "port", "path", "query", "fragment", "href" };

    public static string Field(string name, string text) {
        if (text == null) return $",\"{name}\":null";
        var json = new StringBuilder($",\"{name}\":\"");
        foreach (char c in text) {
            if (c == '"' || c == '\\') json.Append('\\');
            if (c < ' ' || c > '~') json.Append("\\u").Append(((int)c).ToString("x4"));
            else json.Append(c);
        }
        return json.Append('"').ToString();
    }

    // `component` is null unless a setter is to be called.
    public static string Read(string input, string parent, string component, string value) {
        string[] parts;
        try {
            parts = component == null ? Adapter.Parse(input, parent) : Adapter.Build(input, component, value);
        } catch (Exception error) {
            string outcome = Adapter.IsRefusal(error) ? "reject" : "crash";
            return $"\"outcome\":\"{outcome}\"" + Field("error", $"{error.GetType().Name}: {error.Message}");
        }
        if (parts == null) return "\"outcome\":\"abstain\"" + Field("error", "its API has no such operation");
        var own = new StringBuilder("\"outcome\":\"ok\"");
        for (int n = 0; n < Names.Length; n++) own.Append(Field(Names[n], parts[n]));
        return component == null ? own.ToString() : Read(parts[7], null, null, null) + ",\"built\":{" + own + "}";
    }
}

// The protocol loop.
static class Serve {
    // The JSON string that starts at `at`, which is left after its end.
    static string Unquote(string request, ref int at) {
        int start = ++at;
        while (request[at] != '"') at += request[at] == '\\' ? 2 : 1;
        return Regex.Unescape(request.Substring(start, at++ - start));
    }

    // The input, base, component and value of each case.
    static List<string[]> Cases(string request) {
        string[] keys = { "input", "base", "component", "value" };
        var cases = new List<string[]>();
        for (int at = 0; (at = request.IndexOf('"', at)) >= 0;) {
            int slot = Array.IndexOf(keys, Unquote(request, ref at));
            if (slot == 0) cases.Add(new string[keys.Length]);
            while (request[at] == ':' || request[at] == ' ') at++;
            if (slot >= 0 && request[at] == '"') cases[cases.Count - 1][slot] = Unquote(request, ref at);
        }
        return cases;
    }

    static void Main(string[] args) {
        var requests = new System.IO.StreamReader(Console.OpenStandardInput(), Encoding.ASCII, false, 1 << 16);
        var replies = new System.IO.StreamWriter(Console.OpenStandardOutput(), Encoding.ASCII, 1 << 16);
        string told = Readings.Field("name", args[0]) + Readings.Field("version", args[1]);
        replies.Write("{\"protocol\":1," + Adapter.Abilities + told + "}\n");
        replies.Flush();
        for (string request; (request = requests.ReadLine()) != null; replies.Flush()) {
            var readings = Cases(request).ConvertAll(one => "{" + Readings.Read(one[0], one[1], one[2], one[3]) + "}");
            string seq = request.Substring(0, request.IndexOf(','));
            replies.Write(seq + ",\"readings\":[" + string.Join(",", readings) + "]}\n");
        }
    }
}
