#include <stdlib.h>
int main(void) { char *p = malloc(9); free(p); free(p); }
