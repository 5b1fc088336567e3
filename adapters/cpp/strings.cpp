// A C++ string may hold a NUL, as after decoding "%00".
#include <string>

static void string_field(const char *name, const std::string &text, bool is_present = true) {
    if (!is_present) return field(name, nullptr);
    fprintf(out, ",\"%s\":", name);
    quote_bytes(text.data(), text.size());
}

static void param(bool is_first, const std::string &name, const std::string &value) {
    fputs(is_first ? "[" : ",[", out), quote_bytes(name.data(), name.size());
    fputc(',', out), quote_bytes(value.data(), value.size()), fputc(']', out);
}

// Takes over a string that C has allocated.
static inline std::string owned(char *text) {
    std::string copy = text;
    free(text);
    return copy;
}
