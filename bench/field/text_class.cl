// Gives each character its class, and marks those that start a word.
// global: 2097152
// args: u8[2097152]=rand u8[2097152]=0 u32=2097152
inline bool isLetter(uchar c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_'; }

kernel void text_class(global const uchar *text, global uchar *classes, uint length) {
    uint i = get_global_id(0);
    if (i >= length) return;
    uchar c = text[i], kind = 0;
    if (isLetter(c)) kind = 1;
    else if (c >= '0' && c <= '9') kind = 2;
    else if (c == ' ' || c == '\t' || c == '\n') kind = 3;
    else if (c >= 0x80) kind = 4;
    bool starts = kind == 1 && (i == 0 || !isLetter(text[i - 1]));
    classes[i] = kind | starts << 7;
}
