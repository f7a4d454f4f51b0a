#define TWO(a, b) a
int g(void) { return TWO /* ERROR "takes 2 arguments" */ (1); }
#if 1 / 0 /* ERROR "division by zero" */
#endif
#bogus /* ERROR "invalid preprocessing directive" */
#ifdef /* ERROR "unterminated conditional" */ OPEN
