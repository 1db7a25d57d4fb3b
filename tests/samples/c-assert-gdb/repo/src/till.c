#include <assert.h>
static void take(int count) {
    assert(count > 0);
}
int main(void) { take(0); }
