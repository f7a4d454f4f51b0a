// clang agrees with every assertion here.
#define A(...) __attribute__((__VA_ARGS__))
#define LAID(T, size, align) _Static_assert(sizeof(T) == size && _Alignof(T) == align, #T)
#define PAIR { char c; long l; }

struct A(packed) Before PAIR;                                  LAID(struct Before, 9, 1);
struct After PAIR A(packed);                                   LAID(struct After, 9, 1);
struct Both PAIR A(packed, aligned(4));                        LAID(struct Both, 12, 4);
struct A(packed) Early; struct Early PAIR;                     LAID(struct Early, 9, 1);
struct A(aligned(32)) Wide; struct Wide PAIR;                  LAID(struct Wide, 32, 32);
struct A(packed) Early *constant pointer = 0;
struct Plain PAIR; struct A(packed) Plain *constant late = 0;  LAID(struct Plain, 16, 8);
typedef A(packed) struct PAIR Misplaced;                       LAID(Misplaced, 16, 8);
typedef struct PAIR Named A(aligned(32));                      LAID(Named, 16, 32);
typedef long Loose A(aligned(2));                              LAID(Loose, 8, 2);
typedef int Row[3] A(aligned(16));                             LAID(Row, 12, 16);
struct Uses { char c; Loose l[2]; };                           LAID(struct Uses, 18, 2);
struct Field { char c; long l A(packed); };                    LAID(struct Field, 9, 1);
struct Lead { char c; A(aligned(16)) char d, e; };             LAID(struct Lead, 48, 16);
struct Raised { char c; long l A(packed, aligned(2)); };       LAID(struct Raised, 10, 2);
struct Star { char c; global int *A(aligned(32)) p; };         LAID(struct Star, 64, 32);
struct Inner { char c; struct { int i; } A(aligned(16)); };    LAID(struct Inner, 32, 16);
struct Lent { char c; A(packed) struct { int i; }; };          LAID(struct Lent, 5, 1);
struct Held { char c; A(aligned(16)) struct { int i; }; };     LAID(struct Held, 32, 16);
struct Most { char c A(aligned); };                            LAID(struct Most, 16, 16);
union A(packed) Either PAIR;                                   LAID(union Either, 8, 1);

enum A(packed) Small { SMALL = 255 };                          LAID(enum Small, 1, 1);
enum Signed { SIGNED = -129 } A(packed);                       LAID(enum Signed, 2, 2);
enum A(aligned(8)) Spaced { SPACED };                          LAID(enum Spaced, 4, 8);
struct Kinds { char c; enum Spaced e; };                       LAID(struct Kinds, 16, 8);

void inBlock(void) {
	A(aligned(32)) typedef int Leading;                        LAID(Leading, 4, 32);
	A(vector_size(16)) int vector;                             LAID(__typeof__(vector), 16, 16);
	A(aligned(64)) char variable;                              _Static_assert(__alignof__(variable) == 64, "");
}

#define TWO 2
#pragma pack(push, outer, TWO)
struct P2 PAIR;                                                LAID(struct P2, 10, 2);
struct Capped { char c; long l A(aligned(16)); };              LAID(struct Capped, 10, 2);
#pragma pack(push, 0x1)
#pragma pack(show)
struct P1 PAIR;                                                LAID(struct P1, 9, 1);
#pragma pack(push, 3)
#pragma pack(push)
#pragma pack(0)
struct P0 PAIR;                                                LAID(struct P0, 16, 8);
#pragma pack(pop, 4)
struct P4 PAIR;                                                LAID(struct P4, 12, 4);
#pragma pack(pop, outer)
struct Popped PAIR;                                            LAID(struct Popped, 16, 8);
struct Within {
#pragma pack(1)
	char c; long l;
};                                                             LAID(struct Within, 16, 8);
struct Stays PAIR;                                             LAID(struct Stays, 9, 1);
#pragma pack()
struct Reset PAIR;                                             LAID(struct Reset, 16, 8);
