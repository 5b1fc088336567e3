#ifndef _GNU_SOURCE /* this file is also compiled as C++ */
#define _GNU_SOURCE
#endif
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static FILE *out;

/* Writes the fields of a reading to `out`. The base may be NULL. */
static void parse(const char *input, const char *base);

/* The same after a setter, with those of the changed object under "built". */
static void build(const char *input, const char *component, const char *value);

static void quote_bytes(const char *text, size_t length) {
    putc_unlocked('"', out);
    while (length--) {
        unsigned char c = *text++;
        if (c == '"' || c == '\\') putc_unlocked('\\', out);
        if (c < ' ') fprintf(out, "\\u%04x", c);
        else putc_unlocked(c, out);
    }
    putc_unlocked('"', out);
}

static void quote(const char *text) {
    if (text) quote_bytes(text, strlen(text));
    else fputs("null", out);
}

static void outcome(const char *word) { fprintf(out, "\"outcome\":\"%s\"", word); }

static void field(const char *name, const char *text) {
    fprintf(out, ",\"%s\":", name);
    quote(text);
}

/* The protocol loop. */
static const char *abilities(void);

static unsigned hex4(char **at) {
    char digits[5] = {0};
    memcpy(digits, *at, 4);
    *at += 4;
    return strtoul(digits, NULL, 16);
}

/* The next value of `key`, a string or null, decoded in place to UTF-8. */
static char *next(char **at, const char *key) {
    static const char escapes[] = "b\bf\fn\nr\rt\t\"\"\\\\//";
    char *from = strchr(strstr(*at, key), ':') + 1;
    *at = from += strspn(from, " ");
    if (*from++ != '"') return NULL;
    char *text = from, *to = from;
    for (char c; (c = *from++) != '"';) {
        if (c != '\\') *to++ = c;
        else if ((c = *from++) != 'u') *to++ = strchr(escapes, c)[1];
        else {
            unsigned point = hex4(&from);
            if (point >> 10 == 0xD800 >> 10) { /* always half of a pair: a lone one is never sent */
                from += 2;
                point = 0x10000 + ((point & 0x3FF) << 10) + (hex4(&from) & 0x3FF);
            }
            int more = (point > 0x7F) + (point > 0x7FF) + (point > 0xFFFF);
            *to++ = "\x00\xC0\xE0\xF0"[more] | point >> 6 * more;
            while (more--) *to++ = 0x80 | (point >> 6 * more & 0x3F);
        }
    }
    *to = 0;
    *at = from;
    return text;
}

int main(int count, char **args) {
    if (count != 3) return 2;
    static char requests[1 << 16], replies[1 << 16];
    setvbuf(stdin, requests, _IOFBF, sizeof requests);
    setvbuf(out = stdout, replies, _IOFBF, sizeof replies);
    printf("{\"protocol\":1,%s", abilities());
    field("name", args[1]);
    field("version", args[2]);
    puts("}");
    char *line = NULL;
    for (size_t size = 0; !fflush(out) && getline(&line, &size, stdin) > 0; puts("]}")) {
        char *at = strchr(line, ':') + 1;
        printf("{\"seq\":%ld,\"readings\":[", strtol(at, NULL, 10));
        for (int n = 0; strstr(at, "\"input\""); n++) {
            char *input = next(&at, "\"input\"");
            fputs(n ? ",{" : "{", out);
            char *base = next(&at, "\"base\"");
            if (*(at += strcspn(at, "\"}")) == '"') { /* the key "build" follows */
                char *component = next(&at, "\"component\"");
                build(input, component, next(&at, "\"value\""));
            } else {
                parse(input, base);
            }
            fputc('}', out);
        }
    }
    return 0;
}
