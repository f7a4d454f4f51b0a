// A stand-in for ACL with the layouts and signatures of its version 0.8. It
// stores sections and symbols, and its compiler copies the source to the text.
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { OK, BAD_ARG = 2, BAD_FILE = 7, BAD_TARGET = 9, BAD_BINARY, BAD_TYPE = 12, BAD_SECTION, BAD_SYMBOL, BAD_QUERY, FRONT_END };
enum { SOURCE = 1, RODATA = 8, TEXT = 26, SLOTS = 8 };

typedef void *(*alloc_fn)(size_t);
typedef void (*free_fn)(void *);
typedef void (*log_fn)(const char *, size_t);
typedef struct { size_t size; int arch; uint32_t chip; } target;
typedef struct { size_t size; const char *cl, *fe, *opt, *link, *cg, *be, *sc; alloc_fn alloc; free_fn free; } compiler_options;
typedef struct { size_t size; uint32_t class, order; const char *temp; uint32_t align; alloc_fn alloc; free_fn free; } binary_options;
typedef struct { size_t size; uint32_t flags[4], code; } caps;
typedef struct { size_t size; target target; void *bin, *options; binary_options opts; caps caps; } public_binary;

typedef struct { char shader[64]; } compiler;
typedef struct { bool used; int section; char symbol[32], data[128]; size_t size; } slot;
typedef struct { target target; uint32_t class, align; slot slots[SLOTS]; } binary;

static int lent; // blocks from aclWriteToMem

// The default version of this symbol is a later one, which must not be bound.
target old_target(const char *arch, const char *device, int *err) {
    *err = strcmp(arch, "amdil64") || strcmp(device, "Tahiti") ? BAD_TARGET : OK;
    return (target){sizeof(target), 6, 0x80000011};
}
target new_target(void) { abort(); }
#ifndef ONLY_NEW
__asm__(".symver old_target, aclGetTargetInfo@ACL_0.8");
#endif
__asm__(".symver new_target, aclGetTargetInfo@@ACL_0.9");

static void *fail(int *err, int code) { *err = code; return NULL; }

compiler *aclCompilerInit(compiler_options *o, int *err) {
    if (o && (o->size != sizeof *o || o->fe || o->alloc != malloc || o->free != free)) return fail(err, BAD_ARG);
    compiler *c = calloc(1, sizeof *c);
    if (o && o->sc) snprintf(c->shader, sizeof c->shader, "%s", o->sc);
    return c;
}
int aclCompilerFini(compiler *c) { free(c); return OK; }

binary *aclBinaryInit(size_t version, const target *t, const binary_options *o, int *err) {
    if (version != sizeof(public_binary) || t->size != sizeof *t || o->size != sizeof *o || o->order != 1 || o->temp ||
        o->alloc != malloc || o->free != free)
        return fail(err, BAD_ARG);
    binary *b = calloc(1, sizeof *b);
    b->target = *t, b->class = o->class, b->align = o->align;
    return b;
}
int aclBinaryFini(binary *b) { free(b); return lent ? BAD_BINARY : OK; }

binary *aclReadFromMem(const void *mem, size_t size, int *err) {
    return size == sizeof(binary) ? memcpy(malloc(size), mem, size) : fail(err, BAD_BINARY);
}
binary *aclReadFromFile(const char *path, int *err) {
    binary b;
    FILE *f = fopen(path, "rb");
    if (!f) return fail(err, BAD_FILE);
    size_t size = fread(&b, 1, sizeof b, f);
    fclose(f);
    return aclReadFromMem(&b, size, err);
}
int aclWriteToMem(binary *b, void **mem, size_t *size) {
    *size = sizeof *b, *mem = memcpy(malloc(sizeof *b), b, sizeof *b), lent++;
    return OK;
}
int aclFreeMem(binary *b, void *mem) { free(mem), lent--; return OK; }
int aclWriteToFile(binary *b, const char *path) {
    FILE *f = fopen(path, "wb");
    return f && fwrite(b, sizeof *b, 1, f) && !fclose(f) ? OK : BAD_FILE;
}

static slot *find(binary *b, int section, const char *symbol) {
    for (slot *s = b->slots; s < b->slots + SLOTS; s++)
        if (s->used && s->section == section && !strcmp(s->symbol, symbol)) return s;
    return NULL;
}
static int missing(const char *symbol) { return *symbol ? BAD_SYMBOL : BAD_SECTION; }

int aclInsertSymbol(compiler *c, binary *b, const void *data, size_t size, int section, const char *symbol) {
    for (slot *s = b->slots; s < b->slots + SLOTS && size <= sizeof s->data; s++) {
        if (s->used) continue;
        *s = (slot){.used = true, .section = section, .size = size};
        snprintf(s->symbol, sizeof s->symbol, "%s", symbol);
        memcpy(s->data, data, size);
        return OK;
    }
    return BAD_ARG;
}
const void *aclExtractSymbol(compiler *c, binary *b, size_t *size, int section, const char *symbol, int *err) {
    slot *s = find(b, section, symbol);
    return s ? (*size = s->size, s->data) : fail(err, missing(symbol));
}
int aclRemoveSymbol(compiler *c, binary *b, int section, const char *symbol) {
    slot *s = find(b, section, symbol);
    return s ? (s->used = false, OK) : missing(symbol);
}
int aclInsertSection(compiler *c, binary *b, const void *data, size_t size, int section) {
    return aclInsertSymbol(c, b, data, size, section, "");
}
const void *aclExtractSection(compiler *c, binary *b, size_t *size, int section, int *err) {
    return aclExtractSymbol(c, b, size, section, "", err);
}
int aclRemoveSection(compiler *c, binary *b, int section) { return aclRemoveSymbol(c, b, section, ""); }

int aclQueryInfo(compiler *c, binary *b, int query, const char *kernel, void *data, size_t *size) {
    char text[200];
    if (query != 14) return BAD_QUERY;
    size_t n = snprintf(text, sizeof text, "%s %d %x %u %u %s", kernel ? kernel : "all", b->target.arch, b->target.chip,
                        b->class, b->align, c->shader);
    if (data && *size < n) return BAD_ARG;
    if (data) memcpy(data, text, n);
    *size = n;
    return OK;
}
int aclDbgAddArgument(compiler *c, binary *b, const char *kernel, const char *name, bool by_value) {
    char text[64];
    return aclInsertSymbol(c, b, text, snprintf(text, sizeof text, "%s %d", name, by_value), RODATA, kernel);
}

static void crash_handler(int signal) { _Exit(70); }

int aclCompile(compiler *c, binary *b, const char *options, int from, int to, log_fn log) {
    signal(SIGSEGV, crash_handler); // as LLVM does
    if (from != 1 || to != 14) return BAD_TYPE;
    log("options: and more", 9);
    log(options, strlen(options) + 1);
    slot *s = find(b, SOURCE, "");
    return s ? aclInsertSymbol(c, b, s->data, s->size, TEXT, "k") : FRONT_END;
}
int aclDisassemble(compiler *c, binary *b, const char *kernel, log_fn log) {
    slot *s = find(b, TEXT, kernel);
    return s ? (log(s->data, s->size), OK) : BAD_SYMBOL;
}
